from howdah.arrays import Array
from howdah.kernels.tokenize import Bag, Texts

SKETCH_SIZE: int

def sketches(bag: Bag, texts: Texts) -> Array: ...

class Matcher:
    def __init__(
        self, sketches: Array, most: int, least_shared: float, least_share: float, spare: float, least_of_longer: float
    ) -> None: ...
    def families(self) -> Array: ...
