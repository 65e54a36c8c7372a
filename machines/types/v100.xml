<?xml version="1.0" encoding="UTF-8"?>
<!--
  One NVIDIA V100 SXM2, at its boost clock and without its tensor cores.
  BabelStream: github.com/UoB-HPC/performance-portability.
-->
<machine version="1" name="v100" gpu_model="*V100-*" memory_peak="900e9" clock="1.53e9">
  <ceiling name="flops_dp" cores="1" value="7833.6e9" source="nominal 80 SMs x 64 flop/cycle"/>
  <ceiling name="flops_sp" cores="1" value="15667e9" source="nominal 80 SMs x 128 flop/cycle"/>
  <ceiling name="l1" cores="1" value="15667e9" source="nominal 80 SMs x 128 B/cycle"/>
  <ceiling name="l2" cores="1" value="3133.4e9" source="nominal 2048 B/cycle"/>
  <ceiling name="memory" cores="1" value="836.9e9" source="BabelStream triad, Deakin et al., P3HPC 2020"/>
</machine>
