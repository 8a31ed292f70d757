"""Files for the next person in line: the cue sheet, and exports."""
