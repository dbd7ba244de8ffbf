"""The lists that the guard judges by."""

import re
from dataclasses import dataclass
from fnmatch import fnmatchcase


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# All function names are in lower case here: ClickHouse takes some of them in any case.
HARMLESS_TABLE_FUNCTIONS = _words("""
    generate_series generaterandom generateseries null numbers numbers_mt primes sqlstandardvalues values view
    viewexplain viewifpermitted zeros zeros_mt
""")
# This reads local tables, but chooses them by a pattern that an allowlist can't follow.
LOCAL_TABLE_FUNCTIONS = _words("merge")
# ClickHouse runs these only at readonly=2. For merge, that is so in 24.5 and before.
LEVEL_2_TABLE_FUNCTIONS = _words("merge viewexplain zeros zeros_mt")

# These take SQL inside a string, where no syntax tree shows it: a list of columns, or a call of an aggregate.
TAKE_COLUMNS = _words("generaterandom null values")
TAKE_AGGREGATE = _words("arrayreduce arrayreduceinranges initializeaggregation")
COLUMN_EXPRESSION_WORDS = _words("ALIAS CODEC DEFAULT EPHEMERAL MATERIALIZED STATISTICS TTL")

FILE_FUNCTIONS = _words("file filecluster filesystem catboostevaluate")
OUTSIDE_MODELS = re.compile(r"ai[a-z_]+")
# These write to Keeper or the log, or show the server's own configuration, requests and memory.
SERVER_FUNCTIONS = _words("""
    addresstoline addresstolinewithinlines addresstosymbol currentrequesturl generateserialid getclienthttpheader
    getserversetting logtrace showcertificate __getscalar __applyfilter
""")

# Settings that choose a dialect feature or a query plan. None lifts a limit, hides rows or holds SQL.
QUERY_SETTINGS = _words("""
    aggregate_functions_null_for_empty allow_experimental_analyzer allow_experimental_correlated_subqueries
    allow_experimental_window_functions allow_suspicious_low_cardinality_types any_join_distinct_right_table_keys
    asterisk_include_alias_columns asterisk_include_materialized_columns cast_keep_nullable compile_expressions
    convert_query_to_cnf count_distinct_implementation date_time_input_format
    describe_include_subcolumns distributed_aggregation_memory_efficient distributed_product_mode
    do_not_merge_across_partitions_select_final enable_analyzer enable_optimize_predicate_expression
    enable_positional_arguments except_default_mode final force_data_skipping_indices force_index_by_date
    force_optimize_projection force_primary_key group_by_two_level_threshold group_by_two_level_threshold_bytes
    group_by_use_nulls intersect_default_mode join_algorithm join_default_strictness join_use_nulls
    joined_subquery_requires_alias load_balancing max_bytes_before_external_group_by max_bytes_before_external_sort
    optimize_aggregation_in_order optimize_distinct_in_order optimize_move_to_prewhere
    optimize_move_to_prewhere_if_final optimize_read_in_order optimize_skip_unused_shards optimize_trivial_count_query
    optimize_use_implicit_projections optimize_use_projections prefer_column_name_to_alias prefer_localhost_replica
    short_circuit_function_evaluation transform_null_in union_default_mode use_skip_indexes use_uncompressed_cache
""")
# A query may lower these, never raise them.
LOWERABLE_SETTINGS = _words("""
    max_block_size max_bytes_to_read max_execution_time max_final_threads max_memory_usage max_rows_to_read max_threads
""")


@dataclass(frozen=True)
class Allowlist:
    """Whole databases and single tables that may be read. With neither, everything may."""

    databases: tuple[str, ...] = ()
    tables: tuple[str, ...] = ()

    @property
    def active(self) -> bool:
        return bool(self.databases or self.tables)

    def covers_database(self, database: str) -> bool:
        return not self.active or any(fnmatchcase(database, pattern) for pattern in self.databases)

    def shows_database(self, database: str) -> bool:
        return self.covers_database(database) or bool(self._table_patterns(database))

    def covers_table(self, database: str, table: str) -> bool:
        return self.covers_database(database) or any(fnmatchcase(table, p) for p in self._table_patterns(database))

    def _table_patterns(self, database: str) -> list[str]:
        split = (entry.partition(".") for entry in self.tables)
        return [table for pattern, _, table in split if fnmatchcase(database, pattern)]
