"""Like the driver of the compiled kernels, for NumPy: numpy_kernels.py KERNEL SECONDS."""
import sys
import time

import numpy

LENGTH = 20_000_000
ORDER = 1500


def main(kernel: str, seconds: float) -> None:
    shape = (ORDER, ORDER) if kernel == "dgemm" else LENGTH
    a, b = numpy.ones(shape), numpy.ones(shape)
    c = numpy.empty(shape)
    step, flops, traffic = {
        "add_in_place": (lambda: numpy.add(a, b, out=a), LENGTH, 24 * LENGTH),
        "multiply": (lambda: numpy.multiply(a, b, out=c), LENGTH, 32 * LENGTH),
        "temporary": (lambda: a + b, LENGTH, 32 * LENGTH),
        "ddot": (lambda: a @ b, 2 * LENGTH, 16 * LENGTH),
        "dgemm": (lambda: numpy.matmul(a, b, out=c), 2 * ORDER**3, 0),
    }[kernel]
    count, end = 0, time.monotonic() + seconds
    while time.monotonic() < end:
        step()
        count += 1
    print(count * flops, count * traffic)


main(sys.argv[1], float(sys.argv[2]))
