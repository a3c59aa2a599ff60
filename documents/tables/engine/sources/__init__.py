"""Each kind of file as sheets of cells. `dispatch` chooses the reader."""
