"""Parquet as a grid. Nested fields are joined with a dot, as in JSON."""

import pyarrow as pa
import pyarrow.parquet

from radcheck.errors import InputError
from radcheck.records import limits
from radcheck.records.encoded import encode_typed
from radcheck.records.table import Grid


def read_parquet(content: bytes) -> Grid:
    try:
        about = pyarrow.parquet.read_metadata(pa.BufferReader(content))
        limits.check_shape(about.num_rows, about.num_columns)
        groups = map(about.row_group, range(about.num_row_groups))
        limits.check_unpacked(sum(group.total_byte_size for group in groups), len(content))
        leaves = [about.schema.column(at).path for at in range(about.num_columns)]
        # As dictionaries, a long text that fills a column is held once.
        table = pyarrow.parquet.ParquetFile(pa.BufferReader(content), read_dictionary=leaves).read()
        table = table.drop_columns(
            [n for n in table.column_names if n.startswith("__index_level_")]
        )
        depth = 1
        while any(pa.types.is_struct(field.type) for field in table.schema):
            table, depth = table.flatten(), depth + 1
            limits.check_depth(depth)
        return Grid(table.column_names, [encode_typed(column) for column in table.columns])
    except (pa.ArrowException, OSError) as error:
        raise InputError(
            f"The Parquet file cannot be read, and may be cut short: {error}"
        ) from None
