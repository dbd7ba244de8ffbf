<!-- The account that whyset queries with. Its grants are the boundary: it has none for file(), url() or remote(). -->
<clickhouse>
    <profiles>
        <whyset>
            <!-- Level 2 lets whyset set its own limits, and the constraints keep any query from lifting them. -->
            <readonly>2</readonly>
            <max_execution_time>300</max_execution_time>
            <max_memory_usage>8589934592</max_memory_usage>
            <max_rows_to_read>100000000000</max_rows_to_read>
            <max_result_rows>10000000</max_result_rows>
            <max_result_bytes>1073741824</max_result_bytes>
            <max_threads>16</max_threads>
            <constraints>
                <max_execution_time>
                    <min>1</min>
                    <max>300</max>
                </max_execution_time>
                <max_memory_usage>
                    <min>1</min>
                    <max>8589934592</max>
                </max_memory_usage>
                <max_rows_to_read>
                    <min>1</min>
                    <max>100000000000</max>
                </max_rows_to_read>
                <max_result_rows>
                    <min>1</min>
                    <max>10000000</max>
                </max_result_rows>
                <max_result_bytes>
                    <min>1</min>
                    <max>1073741824</max>
                </max_result_bytes>
                <max_threads>
                    <min>1</min>
                    <max>16</max>
                </max_threads>
            </constraints>
        </whyset>
    </profiles>
    <users>
        <whyset>
            <password from_env="READER_PASSWORD"/>
            <networks>
                <ip>::/0</ip>
            </networks>
            <profile>whyset</profile>
            <quota>default</quota>
            <grants>
                <!-- Such as: GRANT SELECT, dictGet ON cdn.* (SELECT alone doesn't allow dictGet). -->
                <query from_env="READER_GRANT"/>
            </grants>
        </whyset>
    </users>
</clickhouse>
