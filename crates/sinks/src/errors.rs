//! Why a request about a sink is refused.

jishi_kernel::messages! {
    not_found no_sink() { "no such sink", "推送目标不存在" }
    not_found no_failed_delivery() { "no such failed delivery", "这条推送失败记录不存在" }
    conflict("too_many_sinks") too_many_sinks(max: usize) {
        "there can be at most {max} sinks",
        "推送目标不能超过 {max} 个",
    }
    conflict("sink_in_settings") sink_in_settings() {
        "take this broker out of the settings first, or pause it",
        "请先从配置中去掉这个消息队列，或改为暂停",
    }
    malformed no_kafka_authority() {
        "kafka_tls has no authority to trust; check kafka_ca_file",
        "kafka_tls 没有可信任的 CA 证书，请检查 kafka_ca_file",
    }

    invalid("not_an_event_type") unknown_event_type(event_type: &str) {
        "has \"{event_type}\", which matches no type of event; each item must be like jishi.order.paid or jishi.order.*",
        "含有未知的事件类型“{event_type}”，每一项应形如 jishi.order.paid 或 jishi.order.*",
    }
    invalid("not_applicable") broker_has_no_url() { "a broker's address is a setting", "不能在这里修改，消息队列的地址来自配置" }
    invalid("not_applicable") since_with_cursor() { "cannot go with cursor", "不能与 cursor 同时使用" }
    invalid("address_not_allowed") address_not_allowed() {
        "its address is private or loopback, and not in the setting webhook_networks",
        "指向内网或本机地址，且不在配置项 webhook_networks 允许的范围内",
    }
}
