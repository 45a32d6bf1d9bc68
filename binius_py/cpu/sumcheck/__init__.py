"""The rounds of the sumchecks, and the tables that they run on."""
