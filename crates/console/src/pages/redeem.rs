//! Redeeming vouchers at a shop's counter. The page has one field, and fits a phone.

use jishi_sales::{Order, OrderStatus};

use super::prelude::*;
use crate::error_text::error_text;

fn result(tone: Tone, heading: &str, order: &Order) -> Outcome {
    let time_label = match order.status {
        OrderStatus::Redeemed => t("Redeemed", "核销时间").into(),
        _ => label("updated_at"),
    };
    let details = Details::default()
        .row("title", &order.title)
        .row("price_cents", order.price_cents)
        .row("status", order.status)
        .labelled_row(time_label, order.updated_at)
        .row_if_set("valid_from", order.valid_from)
        .row_if_set("valid_until", order.valid_until);
    Outcome::Show(tag("div", "till", notice(tone, tag("h2", "", heading) + details.into())))
}

pub async fn show(context: &Context) -> Result<Page<'_>> {
    let mut page = Page::new(context);
    let code = text("voucher_code")
        .wide()
        .focused()
        .hint(t("Case, spaces and hyphens do not matter.", "不区分大小写，空格和横线可省略。"));
    let form = page.form(Form::new("redeem", t("Redeem", "核销")).with([code]), move |input| async move {
        match context.sales.redeem(&context.actor, &context.idempotency, input.request()?).await {
            Ok(order) => Ok(result(Tone::Good, t("Redeemed. Hand it over.", "核销成功"), &order)),
            Err(Error::NotFound(_)) => Err(Error::invalid("voucher_code", errors::unknown_voucher())),
            Err(refusal) if let Some(id) = refusal.param("order_id") => {
                let order = context.sales.read_order(context.caller(), id).await?;
                Ok(result(Tone::Bad, &error_text(&refusal), &order))
            }
            Err(error) => Err(error),
        }
    });
    page.add(tag("div", "panel till", form));
    Ok(page)
}
