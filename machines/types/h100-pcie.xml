<?xml version="1.0" encoding="UTF-8"?>
<!--
  One NVIDIA H100 PCIe, at its boost clock and without its tensor cores.
  gpu-benches: github.com/te42kyfo/gpu-benches, gpu-stream.
-->
<machine version="1" name="h100-pcie" gpu_model="*H100 PCIe" memory_peak="2000e9" clock="1.755e9">
  <ceiling name="flops_dp" cores="1" value="25609e9" source="nominal 114 SMs x 128 flop/cycle"/>
  <ceiling name="flops_sp" cores="1" value="51218e9" source="nominal 114 SMs x 256 flop/cycle"/>
  <ceiling name="l1" cores="1" value="25609e9" source="nominal 114 SMs x 128 B/cycle"/>
  <ceiling name="l2" cores="1" value="8985.6e9" source="estimate: the A100's 5120 B/cycle"/>
  <ceiling name="memory" cores="1" value="1832e9" source="gpu-benches: triad"/>
</machine>
