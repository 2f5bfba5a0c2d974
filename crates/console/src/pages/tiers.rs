//! Tiers, and the rules by which points are earned.

use super::audit;
use super::kit::*;

/// Empty rows, for new tiers.
const SPARE_ROWS: usize = 2;

pub async fn show(visit: &Visit) -> Result<Page<'_>> {
    let (mut page, rules) = (Page::new(visit), json!(visit.points.rules()));
    page.button(audit::button(visit, "points-rules".into()));

    let rows = items(&rules["tiers"]).len() + SPARE_ROWS;
    let row = |row| {
        let name = text(&format!("tiers.{row}.name"))
            .labelled(t(format!("Tier {}", row + 1), format!("等级 {}", row + 1)));
        [name, number(&format!("tiers.{row}.from"))]
    };
    let form = Form::new("tiers", t("Save", "保存")).of(&rules).with_rows_of("tiers").about(t(
        "The first starts from 0. Empty a row to remove its tier.",
        "第一级从 0 开始。清空一行即可删除该等级。",
    ));
    let form = form
        .with([choice("tier_basis", "lifetime_earned balance").required().wide()])
        .with((0..rows).flat_map(row));
    let tiers = page.form(form.with_reason(), move |input| async move {
        let filled = Vec::from_iter((0..rows).filter_map(|row| Some((row, input.values["tiers"].get(row.to_string())?))));
        let changes = json!({"tier_basis": input.values["tier_basis"], "tiers": Vec::from_iter(filled.iter().map(|(_, tier)| tier))});
        match visit.points.edit_rules(&visit.actor, input.version(), input.edit_of(changes)?).await {
            // The use case counts the tiers without the empty rows.
            Err(Error::Invalid(mut errors)) => {
                for error in &mut errors {
                    let mut moves = filled.iter().enumerate();
                    let moved = moves.find_map(|(place, (row, _))| Some(format!("tiers.{row}.{}", error.field.strip_prefix(&format!("tiers.{place}."))?)));
                    error.field = moved.unwrap_or(std::mem::take(&mut error.field));
                }
                Err(Error::Invalid(errors))
            }
            saved => saved.map(done),
        }
    });

    let cap = |name| number(name).hint(t("Left empty, there is none.", "留空则不限。"));
    let form = Form::new("rules", t("Save", "保存")).of(&rules).with([
        heading(word("value", "check_in")),
        field("check_in.points", Kind::Numbers).wide().hint(t(
            "For each day of a streak. The last holds from then on.",
            "连续签到每一天的积分，之后沿用最后一个数。",
        )),
        heading(word("value", "order_paid")),
        number("order_paid.points"),
        number("order_paid.points_per_yuan"),
        cap("order_paid.daily_cap"),
        heading(word("value", "post_published")),
        number("post_published.points"),
        cap("post_published.daily_cap"),
        heading(word("value", "profile_completed")),
        number("profile_completed.points"),
        number("profile_completed.completeness"),
    ]);
    let earning = page.form(form.with_reason(), move |input| async move {
        visit.points.edit_rules(&visit.actor, input.version(), input.edit()?).await.map(done)
    });
    page.add(columns([
        plain_panel(label("tiers"), tiers),
        plain_panel(t("Earning rules", "积分规则"), earning),
    ]));
    Ok(page)
}
