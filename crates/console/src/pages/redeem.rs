//! The till: one field and one answer, on a phone.

use jishi_kernel::input::Invalid;

use super::kit::*;
use crate::language::explain;

fn verdict(tone: &str, words: String, order: &Value) -> Outcome {
    let when = if order["status"] == "redeemed" {
        t("Redeemed", "核销时间").into()
    } else {
        label("updated_at")
    };
    let facts = Facts::of(order)
        .named("title price_cents status")
        .labelled(when, display("updated_at", &order["updated_at"]));
    Outcome::Show(tag(
        "div",
        "till",
        notice(tone, tag("h2", "", words) + facts.if_set("valid_from valid_until").into()),
    ))
}

pub async fn till(visit: &Visit) -> Result<Page<'_>> {
    let mut page = Page::new(visit);
    let code = text("voucher_code")
        .wide()
        .focused()
        .hint(t("Case, spaces and hyphens do not matter.", "不区分大小写，空格和横线可省略。"));
    let form = page.form(Form::new("redeem", t("Redeem", "核销")).with([code]), move |input| async move {
        match visit.sales.redeem(&visit.actor, &visit.key, input.all()?).await {
            Err(Error::NotFound(_)) => Err(Error::invalid(
                "voucher_code",
                Invalid::new("unknown_voucher", "no voucher here has this code"),
            )),
            Err(refusal) if let Some(id) = refusal.param("order_id") => Ok(verdict(
                "bad",
                explain(&refusal),
                &json!(visit.sales.read_order(visit.caller(), id).await?),
            )),
            order => Ok(verdict("good", t("Redeemed. Hand it over.", "核销成功").into(), &json!(order?))),
        }
    });
    page.add(tag("div", "panel till", form));
    Ok(page)
}
