tests:
  - name: 宕机带来的高负载不另算原因，没有告警的节点不算
    facts:
      带宽突降: {gd-ct-02: [{出向: 52, 入向: 0}]}
      机器掉线: {gd-ct-02: 在线 16/32 台}
      高负载: {gd-ct-02: CPU 99%, zj-cu-03: CPU 96%}
    verdicts:
      gd-ct-02: [服务器批量宕机]

  - name: 变更期间的丢包和采集缺失时的丢包都不算故障
    facts:
      带宽突降: {hn-cm-01: [{出向: 92, 入向: 90}], jx-ct-01: [{出向: 60, 入向: 0}]}
      变更窗口: [hn-cm-01]
      割接工单: [hn-cm-01]
      采集缺失: [jx-ct-01]
      出口丢包: [hn-cm-01, jx-ct-01]
    verdicts:
      hn-cm-01: [计划内机房割接]
      jx-ct-01: [需人工确认]

  - name: 只有出向下降才归因于调度
    facts:
      带宽突降: {bj-cu-02: [{出向: 60, 入向: 2}], sd-cm-01: [{出向: 86, 入向: 82}]}
      调度降权: [bj-cu-02, sd-cm-01]
    verdicts:
      bj-cu-02: [调度切走流量]
      sd-cm-01: [机房链路双向受阻]

  - name: 丢包数据查不到时，其余结论照常给出
    facts:
      带宽突降: {sh-ct-01: [{出向: 50, 入向: 0}]}
      回源失败: [sh-ct-01]
      出口丢包: null
    status: partial
    verdicts:
      sh-ct-01: [源站故障]
    possible:
      sh-ct-01: [出口丢包严重]
