<!-- The account that whyset queries with. Its grants are the boundary: it has none for file(), url() or remote(). -->
<clickhouse>
    <profiles>
        <whyset>
            <!-- Level 2 lets whyset set its own limits, and the constraints keep any query from lifting them. -->
            <readonly>2</readonly>
            <max_execution_time>300</max_execution_time>
            <constraints>
                <max_execution_time>
                    <min>1</min>
                    <max>300</max>
                </max_execution_time>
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
                <query from_env="READER_GRANT"/>
                <!-- KILL QUERY looks there for the query of a cancelled run. -->
                <query>GRANT SELECT(query_id, user, query) ON system.processes</query>
            </grants>
        </whyset>
    </users>
</clickhouse>
