"""The memo as its readers get it: its finding, its sheet, and its exports."""
