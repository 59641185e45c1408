"""What a paper needs of a map: the PRISMA counts, a workbook, the records as RIS, the methods and the command."""
