//! Showing and editing the tags that operators give to members.

use jishi_profiles::{ProfileView, StaffPatch};

use super::prelude::*;

fn names(profile: &ProfileView) -> impl Iterator<Item = &String> {
    profile.operator_tags.iter().flatten()
}

fn is_internal(profile: &ProfileView, name: &String) -> bool {
    profile.internal_operator_tags.as_ref().is_some_and(|internal| internal.contains(name))
}

pub fn chips(profile: &ProfileView) -> Html {
    let chip = |name: &String| {
        let mut content = Html::from(name.as_str());
        if let Some(expires_at) =
            profile.operator_tag_expiries.as_ref().and_then(|expiries| expiries.get(name))
        {
            content += Html::from(t(", until ", "，至 ")) + expires_at.show();
        }
        if is_internal(profile, name) {
            badge(Tone::Plain, content)
        } else {
            badge(Tone::Warn, content + t(" (shown to the member)", "（会员可见）").into())
        }
    };
    let chips = Html::from_iter(names(profile).map(chip));
    if chips.is_empty() { muted("—") } else { tag("span", "chips", chips) }
}

fn new_tag_inputs() -> Vec<Field> {
    vec![
        lines("add_operator_tags"),
        time("tags_expire_at").read_by_page().hint(t("Left empty, they never do.", "留空则永久有效。")),
        flag("tags_are_shown")
            .read_by_page()
            .wide()
            .hint(t("Otherwise a new tag is internal: only staff see it.", "不勾选则新标签仅运营人员可见。")),
    ]
}

/// For a bulk edit, where the names of tags are typed.
pub fn bulk_inputs() -> Vec<Field> {
    let mut inputs = new_tag_inputs();
    inputs.extend(["hide_operator_tags", "show_operator_tags", "remove_operator_tags"].map(lines));
    inputs
}

/// For one member, whose tags have a check box each.
pub fn inputs_for(profile: &ProfileView) -> Vec<Field> {
    let (internal, shown): (Vec<_>, Vec<_>) = names(profile).partition(|name| is_internal(profile, name));
    let mut inputs = new_tag_inputs();
    for (input_name, tags) in [
        ("hide_operator_tags", shown),
        ("show_operator_tags", internal),
        ("remove_operator_tags", names(profile).collect()),
    ] {
        if !tags.is_empty() {
            inputs.push(field(input_name, Kind::Choices).unlabelled_options(tags));
        }
    }
    inputs
}

/// The form's changes, with the expiry and the visibility moved into each new tag.
pub fn changes(input: &Input<StaffPatch>) -> Value {
    let mut changes = input.changes.clone();
    let expires_at = take_value(&mut changes, "tags_expire_at");
    let shown = take_value(&mut changes, "tags_are_shown");
    if expires_at.is_some() || shown.is_some() {
        let new_tag = |name| json!({"name": name, "expires_at": expires_at, "shown": shown});
        changes["add_operator_tags"] =
            json_items(&changes["add_operator_tags"]).iter().map(new_tag).collect();
    }
    changes
}
