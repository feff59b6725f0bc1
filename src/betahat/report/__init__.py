"""What goes in a summary or a report, and the plots."""
