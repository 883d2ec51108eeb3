"""The values that the TPC-H specification lists for its text columns."""

from itertools import product


def combinations(*syllables: str) -> list[str]:
    return [" ".join(words) for words in product(*map(str.split, syllables))]


def listed(text: str) -> list[str]:
    return [item.strip() for item in text.split(",")]


REGIONS = ["AFRICA", "AMERICA", "ASIA", "EUROPE", "MIDDLE EAST"]
# In the order of their keys, each with its region's key.
NATIONS = {
    "ALGERIA": 0,
    "ARGENTINA": 1,
    "BRAZIL": 1,
    "CANADA": 1,
    "EGYPT": 4,
    "ETHIOPIA": 0,
    "FRANCE": 3,
    "GERMANY": 3,
    "INDIA": 2,
    "INDONESIA": 2,
    "IRAN": 4,
    "IRAQ": 4,
    "JAPAN": 2,
    "JORDAN": 4,
    "KENYA": 0,
    "MOROCCO": 0,
    "MOZAMBIQUE": 0,
    "PERU": 1,
    "CHINA": 2,
    "ROMANIA": 3,
    "SAUDI ARABIA": 4,
    "VIETNAM": 2,
    "RUSSIA": 3,
    "UNITED KINGDOM": 3,
    "UNITED STATES": 1,
}
TYPES = combinations(
    "STANDARD SMALL MEDIUM LARGE ECONOMY PROMO",
    "ANODIZED BURNISHED PLATED POLISHED BRUSHED",
    "TIN NICKEL BRASS STEEL COPPER",
)
CONTAINERS = combinations("SM LG MED JUMBO WRAP", "CASE BOX BAG JAR PKG PACK CAN DRUM")
SEGMENTS = ["AUTOMOBILE", "BUILDING", "FURNITURE", "MACHINERY", "HOUSEHOLD"]
PRIORITIES = ["1-URGENT", "2-HIGH", "3-MEDIUM", "4-NOT SPECIFIED", "5-LOW"]
INSTRUCTIONS = ["DELIVER IN PERSON", "COLLECT COD", "NONE", "TAKE BACK RETURN"]
MODES = ["REG AIR", "AIR", "RAIL", "SHIP", "TRUCK", "MAIL", "FOB"]
COLOURS = listed(
    """almond, antique, aquamarine, azure, beige, bisque, black, blanched, blue, blush, brown,
    burlywood, burnished, chartreuse, chiffon, chocolate, coral, cornflower, cornsilk, cream, cyan,
    dark, deep, dim, dodger, drab, firebrick, floral, forest, frosted, gainsboro, ghost, goldenrod,
    green, grey, honeydew, hot, indian, ivory, khaki, lace, lavender, lawn, lemon, light, lime,
    linen, magenta, maroon, medium, metallic, midnight, mint, misty, moccasin, navajo, navy, olive,
    orange, orchid, pale, papaya, peach, peru, pink, plum, powder, puff, purple, red, rose, rosy,
    royal, saddle, salmon, sandy, seashell, sienna, sky, slate, smoke, snow, spring, steel, tan,
    thistle, tomato, turquoise, violet, wheat, white, yellow"""
)

# The words of comments, with the most frequent first.
NOUNS = listed(
    """packages, requests, accounts, deposits, foxes, ideas, theodolites, pinto beans, instructions,
    dependencies, excuses, platelets, asymptotes, courts, dolphins, multipliers, sauternes,
    warthogs, frets, dinos, attainments, somas, Tiresias, patterns, forges, braids, hockey players,
    frays, warhorses, dugouts, notornis, epitaphs, pearls, tithes, waters, orbits, gifts, sheaves,
    depths, sentiments, decoys, realms, pains, grouches, escapades"""
)
VERBS = listed(
    """sleep, wake, are, cajole, haggle, nag, use, boost, affix, detect, integrate, maintain, nod,
    was, lose, sublate, solve, thrash, promise, engage, hinder, print, x-ray, breach, eat, grow,
    impress, mold, poach, serve, run, dazzle, snooze, doze, unwind, kindle, play, hang, believe,
    doubt"""
)
ADJECTIVES = listed(
    """regular, final, ironic, even, special, express, pending, bold, unusual, silent, furious, sly,
    careful, blithe, quick, fluffy, slow, quiet, ruthless, thin, close, dogged, daring, brave,
    stealthy, permanent, enticing, idle, busy"""
)
ADVERBS = listed(
    """slyly, carefully, furiously, blithely, quickly, fluffily, sometimes, always, never, slowly,
    quietly, ruthlessly, thinly, closely, doggedly, daringly, bravely, stealthily, permanently,
    enticingly, idly, busily, regularly, finally, ironically, evenly, boldly, silently"""
)
PREPOSITIONS = listed(
    """about, above, according to, across, after, against, along, alongside of, among, around, at,
    atop, before, behind, beneath, beside, besides, between, beyond, by, despite, during, except,
    for, from, in place of, inside, instead of, into, near, of, on, outside, over, past, since,
    through, throughout, to, toward, under, until, up, upon, without, with, within"""
)
AUXILIARIES = listed(
    """do, may, might, shall, will, would, can, could, should, ought to, must, will have to,
    shall have to, could have to, should have to, must have to, need to, try to"""
)
TERMINATORS = [".", ";", ":", "?", "!", "--"]
