"""The index's storage: for each term, the passages that hold it and how strongly.

A file's terms are hashed, sorted and packed into blocks of a kilobyte or two. A block is compressed with zlib, and
holds in little-endian order: the number of terms (4 bytes), their hashes (8 each), where each one's postings end
(4 each), and for every posting a passage number (2 each) and a strength (1 each).

FTS5 or a GIN index leads from a term to its blocks. Its keys are hashed with the file's project or conversation, so a
search walks only its own entries, and the index's free space keeps no word of a purged file.
"""

import hashlib
import struct
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import accumulate, chain, groupby

from django.db import connection
from django.db.models import QuerySet
from django.db.models.expressions import RawSQL

from documents.models import PostingBlock
from documents.search.words import PAIR_SEPARATOR, SPELLING_SEPARATOR

# Passage numbers that stand for the file as a whole. They sort after those of real passages.
OPENING, NAME = 0xFFFE, 0xFFFF
FULL_STRENGTH = 255
TERM_BITS = 54  # The low bits of a 64-bit hash identify the term. The top 10 choose one of 1,024 buckets.
BUCKETS = 1 << (64 - TERM_BITS)
BLOCK_BYTES = 1300
# With more terms than this, a text has some in almost every bucket. It then gets one key a bucket instead of one a
# term, which keeps the database's index small and quick to write and erase, however large the file.
MAX_TERMS_WITH_OWN_KEYS = 2000

BLOCKS_WITH_KEYS = {
    "sqlite": "SELECT rowid FROM documents_postingblock_keys "
    "WHERE documents_postingblock_keys MATCH replace(%s, ' ', ' OR ')",
    # Look up one key at a time. Given many at once, the planner expects so many rows that it scans the whole table.
    "postgresql": "SELECT b.id FROM unnest(string_to_array(%s, ' ')) key, LATERAL "
    "(SELECT id FROM documents_postingblock WHERE string_to_array(keys, ' ') @> ARRAY[key] OFFSET 0) b",
}
REBUILD = {
    "sqlite": "INSERT INTO documents_postingblock_keys(documents_postingblock_keys) VALUES ('rebuild')",
    "postgresql": "REINDEX INDEX CONCURRENTLY documents_postingblock_keys",
}

# Passage numbers in rising order, and a strength for each.
Postings = tuple[list[int], bytearray]


def hash_of(term: str) -> int:
    """The top bits, which are the bucket, come from the term's stem, so one block answers for all its spellings."""
    stem = term.partition(SPELLING_SEPARATOR)[0].partition(PAIR_SEPARATOR)[0]
    digest = int.from_bytes(hashlib.blake2b(term.encode(), digest_size=8).digest())
    return zlib.crc32(stem.encode()) % BUCKETS << TERM_BITS | digest % (1 << TERM_BITS)


def bucket_of(term_hash: int) -> int:
    return term_hash >> TERM_BITS


def keys_for(scope: str, hashes_or_buckets: Iterable[int]) -> set[str]:
    seed = zlib.crc32(scope.encode())
    return {f"{zlib.crc32(value.to_bytes(8), seed):08x}" for value in hashes_or_buckets}


def pack(hashes: list[int], postings: Mapping[int, Postings]) -> bytes:
    lists = [postings[term_hash] for term_hash in hashes]
    ends = list(accumulate(len(numbers) for numbers, _strengths in lists))
    numbers = chain.from_iterable(numbers for numbers, _strengths in lists)
    head = struct.pack(f"<I{len(hashes)}Q{len(hashes)}I{ends[-1]}H", len(hashes), *hashes, *ends, *numbers)
    return zlib.compress(head + b"".join(strengths for _numbers, strengths in lists), 1)


def unpack(packed: bytes, wanted: list[int]) -> Iterator[tuple[int, tuple[int, ...], bytes]]:
    """Yield the hash, passage numbers and strengths of each wanted term in the block. `wanted` is sorted."""
    block = zlib.decompress(packed)
    (count,) = struct.unpack_from("<I", block)
    hashes = struct.unpack_from(f"<{count}Q", block, 4)
    numbers_at = 4 + 12 * count
    strengths_at = numbers_at + (len(block) - numbers_at) // 3 * 2
    for term_hash in wanted[bisect_left(wanted, hashes[0]) : bisect_right(wanted, hashes[-1])]:
        place = bisect_left(hashes, term_hash)
        if hashes[place] == term_hash:
            previous_end, end = struct.unpack_from("<2I", block, 8 * count + 4 * place)
            start = previous_end if place else 0
            numbers = struct.unpack_from(f"<{end - start}H", block, numbers_at + 2 * start)
            yield term_hash, numbers, block[strengths_at + start : strengths_at + end]


def without_name(packed: bytes) -> bytes | None:
    """Return the block without the postings of the file's name, or None if it has no others."""
    block = zlib.decompress(packed)
    hashes = list(struct.unpack_from(f"<{struct.unpack_from('<I', block)[0]}Q", block, 4))
    kept: dict[int, Postings] = {}
    has_name = False
    for term_hash, numbers, strengths in unpack(packed, hashes):
        has_name |= numbers[-1] == NAME
        if end := len(numbers) - (numbers[-1] == NAME):
            kept[term_hash] = list(numbers[:end]), bytearray(strengths[:end])
    if not has_name:
        return packed
    return pack(list(kept), kept) if kept else None


def runs_of_whole_buckets(postings: Mapping[int, Postings]) -> Iterator[list[int]]:
    run: list[int] = []
    size = 0
    for _bucket, hashes in groupby(sorted(postings), bucket_of):
        for term_hash in hashes:
            run.append(term_hash)
            size += 12 + 3 * len(postings[term_hash][0])
        if size >= BLOCK_BYTES:
            yield run
            run, size = [], 0
    if run:
        yield run


def blocks_of(file_id: str, scope: str, first_passage: int, by_term: Mapping[str, Postings]) -> list[PostingBlock]:
    postings = {hash_of(term): held for term, held in by_term.items()}
    has_own_keys = len(postings) <= MAX_TERMS_WITH_OWN_KEYS
    return [
        PostingBlock(
            file_id=file_id,
            first_passage=first_passage,
            keys=" ".join(keys_for(scope, hashes if has_own_keys else set(map(bucket_of, hashes)))),
            postings=pack(hashes, postings),
        )
        for hashes in runs_of_whole_buckets(postings)
    ]


def blocks_that_may_hold(scopes: Collection[str], hashes: Collection[int]) -> QuerySet[PostingBlock]:
    keys = {key for scope in scopes for key in keys_for(scope, {*hashes, *map(bucket_of, hashes)})}
    return PostingBlock.objects.filter(pk__in=RawSQL(BLOCKS_WITH_KEYS[connection.vendor], [" ".join(keys)]))


def rebuild() -> None:
    """Make the database's index agree with the blocks, whatever state it is in."""
    with connection.cursor() as cursor:
        cursor.execute(REBUILD[connection.vendor])
