<?xml version="1.0" encoding="UTF-8"?>
<!-- A message-driven bean alone does not turn injection on. -->
<beans xmlns="https://jakarta.ee/xml/ns/jakartaee" version="4.0" bean-discovery-mode="all"/>
