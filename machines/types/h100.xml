<?xml version="1.0" encoding="UTF-8"?>
<!--
  One NVIDIA H100 SXM5, at its boost clock and without its tensor cores.
-->
<machine version="1" name="h100" gpu_model="*H100 80GB HBM3" memory_peak="3350e9" clock="1.98e9">
  <ceiling name="flops_dp" cores="1" value="33454e9" source="nominal 132 SMs x 128 flop/cycle"/>
  <ceiling name="flops_sp" cores="1" value="66908e9" source="nominal 132 SMs x 256 flop/cycle"/>
  <ceiling name="l1" cores="1" value="33454e9" source="nominal 132 SMs x 128 B/cycle"/>
  <ceiling name="l2" cores="1" value="10138e9" source="estimate: the A100's 5120 B/cycle"/>
  <ceiling name="memory" cores="1" value="3052e9" source="measured: the triad of tests/gpu/kernels.cu"/>
</machine>
