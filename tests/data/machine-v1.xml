<?xml version="1.0" encoding="UTF-8"?>
<!-- Version 1 of the format, with every attribute. Each release must read this file as it is. -->
<machine version="1" name="sample" cpu_model="Sample(R) CPU 100 @ 2.00GHz" sockets="2" cores="16"
         numa_domains="4" memory_channels="6" clock="2e9" measured="true">
  <ceiling name="flops_dp" cores="1" value="40e9" source="one core &amp; turbo"/>
  <ceiling name="flops_dp" cores="16" value="490e9"/>
  <ceiling name="l2" cores="1" value="80e9"/>
  <ceiling name="memory" cores="1" value="10e9"/>
  <ceiling name="memory" cores="4" value="25e9"/>
  <ceiling name="memory" cores="16" value="98e9"/>
  <level name="l1" size="32768" loads_per_cycle="2" overlaps="true"/>
  <level name="l2" size="524288" shared_by="2" width="32" full_duplex="true" source="manual"/>
  <level name="memory" load_penalty="0.5" store_penalty="2.5"/>
  <bandwidth level="memory" kernel="copy" cores="1" value="9e9" source="measured"/>
</machine>
