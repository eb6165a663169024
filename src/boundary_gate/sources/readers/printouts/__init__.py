"""What programs print among lines of text: queries, their results, data frames and Python data."""
