"""One record for each operator."""

from records import activation, creation, eig, elementwise, fft, linalg, padding, reduce, shape

RECORDS = [
    record
    for family in (activation, creation, eig, elementwise, fft, linalg, padding, reduce, shape)
    for record in family.RECORDS
]
