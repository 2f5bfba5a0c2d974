//! The refusals of requests that HTTP cannot translate.

jishi_kernel::messages! {
    malformed not_a_json_object(cause: &str) { "the body must be one JSON object: {cause}", "提交的内容格式不正确" }
    malformed unreadable_query(cause: &str) { "{cause}", "查询参数的格式不正确" }
    malformed unexpected_body() { "this route takes no body", "此请求不能附带内容" }
    not_found no_route() { "no such route; /docs lists them", "请求的接口不存在" }
    not_found no_id() { "no such id; an id is a positive whole number", "要找的内容不存在" }
    invalid("repeated") repeated() { "may be given only once", "只能提供一次" }
    invalid("wrong_type") not_utf8() { "must be UTF-8", "必须是 UTF-8 文本" }
}
