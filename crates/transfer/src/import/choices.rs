//! The names that a file may have for the value of a choice field.

use jishi_profiles::schema::FieldDefinition;

use super::column::plain;

/// The Chinese labels of the choices that Jishi ships, the usual one first. Operators name their own choices as they like.
const LABELS: [(&str, &str); 25] = [
    ("unverified", "未认证"),
    ("pending", "审核中 待审核 认证中"),
    ("verified", "已认证 已通过"),
    ("rejected", "未通过 已拒绝 已驳回 认证失败"),
    ("real_name", "实名认证 实名"),
    ("student", "学生认证 学生"),
    ("profession", "职业认证 职业"),
    ("business", "商家认证 企业认证 商家 企业"),
    ("creator", "创作者认证 创作者"),
    ("secondary", "中学 高中 初中"),
    ("vocational", "中专 中职 职高 技校"),
    ("associate", "大专 专科 大学专科 高职"),
    ("bachelor", "本科 大学本科 学士"),
    ("master", "硕士 硕士研究生"),
    ("doctorate", "博士 博士研究生"),
    ("other", "其他 其它"),
    ("single", "单身 未婚"),
    ("dating", "恋爱中 恋爱"),
    ("married", "已婚"),
    ("zh-CN", "简体中文"),
    ("zh-HK", "繁体中文（香港）"),
    ("zh-TW", "繁体中文（台湾）"),
    ("en", "英语 英文"),
    ("ja", "日语 日文"),
    ("ko", "韩语 韩文"),
];

pub fn labels(choice: &str) -> impl Iterator<Item = &'static str> {
    LABELS.iter().filter(move |(known, _)| *known == choice).flat_map(|(_, labels)| labels.split(' '))
}

/// The choice that a cell names. One that names none, or several, is left for the field's own check.
pub fn read<'a>(field: &'a FieldDefinition, cell: &'a str) -> &'a str {
    let choices = field.choices.as_deref().unwrap_or_default();
    if choices.iter().any(|choice| choice == cell) {
        return cell;
    }
    let label = plain(cell);
    let mut named = choices.iter().filter(|choice| {
        choice.eq_ignore_ascii_case(cell) || labels(choice).any(|known| plain(known) == label)
    });
    match (named.next(), named.next()) {
        (Some(choice), None) => choice,
        _ => cell,
    }
}

#[cfg(test)]
mod tests {
    use jishi_profiles::schema::Schema;

    use super::*;

    #[test]
    fn every_shipped_choice_has_a_label_that_names_it() {
        for field in Schema::default().fields.values() {
            for choice in field.choices.iter().flatten() {
                assert_eq!(read(field, labels(choice).next().unwrap()), choice);
            }
        }
    }
}
