<?xml version="1.0" encoding="UTF-8"?>
<!--
  One NVIDIA A100 SXM with 80 GB, at its boost clock and without its tensor cores.
  gpu-benches: github.com/te42kyfo/gpu-benches, gpu-stream.
-->
<machine version="1" name="a100-80gb" gpu_model="*A100-SXM*80GB" memory_peak="2039e9" clock="1.41e9">
  <ceiling name="flops_dp" cores="1" value="9745.9e9" source="nominal 108 SMs x 64 flop/cycle"/>
  <ceiling name="flops_sp" cores="1" value="19492e9" source="nominal 108 SMs x 128 flop/cycle"/>
  <ceiling name="l1" cores="1" value="19492e9" source="nominal 108 SMs x 128 B/cycle"/>
  <ceiling name="l2" cores="1" value="7219.2e9" source="nominal 5120 B/cycle"/>
  <ceiling name="memory" cores="1" value="1759e9" source="gpu-benches: triad"/>
</machine>
