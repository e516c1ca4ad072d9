from parcels.pricing import quote

assert quote(1500, 10) == 198
assert isinstance(quote(333, 7), int)
