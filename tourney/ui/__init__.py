"""Ways to show the same data: on a terminal, as a web page and as a spreadsheet."""
