from howdah.arrays import Array

END_OF_ROW: int
EMPTY: int
COMPUTED: int

def cells_in(content: bytes, last_row: int) -> tuple[Array, int, bool]: ...
