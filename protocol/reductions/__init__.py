"""The steps from a system's constraints to one claim on the committed witness."""
