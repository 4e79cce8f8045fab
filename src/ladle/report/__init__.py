"""What a user hands over: the page, the workbook, the Word file and other exports."""
