//! The refusals that only gRPC has.

jishi_kernel::messages! {
    text message_too_large(max_bytes: usize) {
        "a message may have at most {max_bytes} bytes",
        "提交的内容太大，不能超过 {max_bytes} 字节",
    }
}
