"""What every GPU kernel stands on: the device, the compiler, launches, memory and arithmetic."""
