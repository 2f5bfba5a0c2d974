//! The refusals of shops, sales, orders and payments, and what their reconciliation reports.

use jishi_events::OrderStatus;
use jishi_kernel::{MemberId, OrderId, ShopId};

jishi_kernel::messages! {
    not_found no_shop() { "no such shop", "店铺不存在" }
    not_found no_sale() { "no such sale", "秒杀活动不存在" }
    not_found no_order() { "no such order", "订单不存在" }
    not_found no_voucher() { "no such voucher", "券码不存在" }
    not_found no_payment() { "no such payment", "付款记录不存在" }

    // Shops
    invalid("wrong_type") not_degrees() {
        "must be a number of degrees, such as 39.9087",
        "必须是以度为单位的数字，例如 39.9087",
    }
    invalid("required") required_with_latitude() { "is required with latitude", "必须与纬度一起填写" }
    invalid("required") required_with_longitude() { "is required with longitude", "必须与经度一起填写" }
    invalid("not_applicable") needs_location() { "needs latitude and longitude", "需要同时提供经度和纬度" }
    invalid("too_many") too_many_words(max: usize) { "must have at most {max} words", "不能超过 {max} 个关键词" }
    invalid("required") required_for_same_name() {
        "is required, since a shop of this name exists",
        "不能为空，因为已有同名店铺",
    }
    invalid("required") required_for_same_name_and_address() {
        "is required, since several shops have this name and address",
        "不能为空，因为有多家店铺的名称和地址都与此相同",
    }
    malformed shop_repeated(shop_id: ShopId) {
        "shop {shop_id} is also on an earlier line",
        "店铺 {shop_id} 已在前面的行中出现",
    }

    // The terms of a sale
    invalid("not_found") names_no_shop() { "names no shop", "找不到对应的店铺" }
    invalid("before_start") before_start() { "must be after starts_at", "必须晚于开始时间" }
    invalid("out_of_range") not_before_year(year: i64) { "must be before the year {year}", "必须早于 {year} 年" }
    invalid("already_started") already_started() { "cannot change once the sale has started", "活动开始后不能修改" }
    invalid("below_sold") below_sold(min: i64) { "must be at least the {min} that are sold", "不能少于已售出的 {min} 件" }
    invalid("orders_under_way") orders_under_way() {
        "can fall only while this queued sale is paused and all its orders are stored",
        "可能还有订单正在排队，请先暂停活动，稍后再调低",
    }
    invalid("not_a_choice") not_upcoming_or_running() { "must be upcoming or running", "只能是 upcoming 或 running" }
    conflict("shop_hidden") shop_hidden() {
        "the sales of a hidden shop must be paused",
        "店铺已隐藏，其秒杀活动只能处于暂停状态",
    }

    // Placing an order
    /// Most requests of a flash sale end here. It has no parameters, so no text is formatted.
    conflict("sold_out") sold_out() { "the sale is sold out", "已售罄" }
    conflict("sale_not_started") sale_not_started() { "the sale has not started", "活动还未开始" }
    conflict("sale_ended") sale_ended() { "the sale has ended", "活动已结束" }
    conflict("sale_paused") sale_paused() { "the sale is paused", "活动已暂停" }
    conflict("too_many_unpaid") too_many_unpaid() {
        "too many of your orders in this sale were cancelled or expired",
        "你在本次活动中取消或超时未支付的订单太多，不能再下单",
    }
    conflict("already_ordered") already_ordered(order_id: OrderId) {
        "you already have an order in this sale",
        "你已在本次活动中下过单",
    }
    conflict("already_ordered") ordered_by_former_buyer() {
        "your phone or sign-in has already been used to order in this sale",
        "你的手机号或登录账号已在本次活动中下过单",
    }

    // Cancelling, refunding and redeeming an order, and returning a payment
    conflict("order_closed") order_closed() {
        "the order has been paid, cancelled or refunded, or has expired",
        "订单已支付、已取消、已退款或已超时，不能进行此操作",
    }
    conflict("not_paid") not_paid() { "the order has not been paid", "订单还未支付" }
    conflict("already_redeemed") already_redeemed() { "the voucher has been redeemed", "这张券已核销" }
    conflict("voucher_not_yet_valid") voucher_not_yet_valid() { "the voucher is not valid yet", "这张券还未到使用时间" }
    conflict("voucher_expired") voucher_expired() { "the voucher is no longer valid", "这张券已过期" }
    conflict("not_owed") not_owed() { "this payment is not owed back", "这笔付款不需要退回" }
    /// The reason in the audit record of a refund.
    text member_erased() { "the member was erased", "用户已注销" }

    // Reconciliation: what is counted, the titles of the checks, and their findings
    text shops() { "shops", "店铺" }
    text sales() { "sales", "秒杀活动" }
    text orders() { "orders", "订单" }
    text gates() { "gates", "排队活动的 Redis 库存" }
    text search_index_check() { "The search index of shops", "店铺搜索索引" }
    text stock_check() { "The stock of sales", "秒杀库存" }
    text order_check() { "The deadlines and units of orders", "订单的支付期限与库存占用" }
    text voucher_check() { "Vouchers", "券码" }
    text payments_check() { "Payments", "付款记录" }
    text gate_check() { "The gates of queued sales", "排队活动的 Redis 库存" }
    text search_index_differs() { "the search index does not fit its name", "搜索索引与店铺名称不一致" }
    text order_differs(status: OrderStatus) {
        "its hold on a unit, or its deadline, does not fit the status \"{status}\"",
        "库存占用或支付期限与订单状态 {status} 不一致",
    }
    text voucher_missing(status: OrderStatus) { "it is \"{status}\", but has no voucher", "订单状态为 {status}，却没有券码" }
    text payments_differ(status: OrderStatus, applied_cents: i64, due_cents: i64) {
        "it is \"{status}\", with {applied_cents} cents applied instead of {due_cents}",
        "订单状态为 {status}，应入账 {due_cents} 分，实际入账 {applied_cents} 分",
    }
    text stock_differs(remaining: i64, stock: i64, live_orders: i64, expected: i64) {
        "{remaining} remain, but a stock of {stock} less {live_orders} live orders is {expected}",
        "剩余库存为 {remaining}，但总库存 {stock} 减去 {live_orders} 个有效订单应为 {expected}",
    }
    text payment_without_order() { "it has a payment, but is gone", "有付款记录，但订单不存在" }
    text voucher_without_order() { "it has a voucher, but is gone", "有券码，但订单不存在" }
    text gate_oversells(count: i64) { "the gate would sell {count} too many", "Redis 中的库存多了 {count} 件" }
    text gate_undersells(count: i64) { "the gate would sell {count} too few", "Redis 中的库存少了 {count} 件" }
    text gate_lacks_order(order_id: OrderId, member_id: MemberId) {
        "the gate does not know order {order_id} of member {member_id}",
        "Redis 中缺少用户 {member_id} 的订单 {order_id}",
    }
    text gate_holds_closed_order(order_id: OrderId, member_id: MemberId) {
        "the gate holds order {order_id} of member {member_id}, which is not live",
        "Redis 中有用户 {member_id} 的订单 {order_id}，但它不是有效订单",
    }
    text gates_skipped_without_redis() {
        "the gates of queued sales, since --redis-url is not set",
        "排队活动的 Redis 库存，因为没有设置 --redis-url",
    }
    text gates_skipped_while_redis_is_down(servers: String) {
        "the gates of queued sales, since Redis at {servers} does not answer",
        "排队活动的 Redis 库存，因为 Redis（{servers}）没有响应",
    }
}
