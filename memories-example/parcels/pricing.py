"""Quotes a price for a parcel."""

import functools

CENTS_PER_KILO = 120


def quote(grams, surcharge_percent):
    base = -(-grams * CENTS_PER_KILO // 1000)
    return base + base * surcharge_percent // 100


@functools.lru_cache
def quote_today(rates, grams):
    return quote(grams, rates.surcharge_percent())
