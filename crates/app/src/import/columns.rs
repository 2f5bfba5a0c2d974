//! The columns that each import reads, and the names that a header may have for them.

use jishi_kernel::text;
use jishi_profiles::schema::{FieldType, Schema};

use super::mapping::Mapping;
use super::refusals;
use crate::export;

pub const MEMBER_ID: &str = "user_id";
pub const SHOP_ID: &str = "shop_id";
pub const PRICE_CENTS: &str = "average_price_cents";
/// Only a file has it. People write prices in yuan.
pub const PRICE_YUAN: &str = "average_price_yuan";

/// What a header may add to a name without changing its meaning, as [`plain`] leaves it.
const HINTS: [&str; 8] = ["必填", "选填", "可选", "required", "optional", "yyyymmdd", "年月日", "男女"];

/// What a column holds. It decides whether a cell counts as a sheet shows it or as it is stored.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Text,
    /// Text that may also come as a number, such as that of an identity card.
    Code,
    /// One of a few values, which may also come as a number or a boolean.
    Choice,
    List,
    Date,
    Integer,
    Yuan,
    Decimal,
}

/// Its name, its kind, its usual names with the template's first, and names that it has only if no header fits better.
type BuiltIn = (&'static str, Kind, &'static str, &'static str);

const MEMBERS: [BuiltIn; 15] = [
    (MEMBER_ID, Kind::Integer, "会员ID 用户ID 会员编号 用户编号 member_id", "会员号 用户号"),
    ("nickname", Kind::Text, "昵称 用户昵称 会员昵称", "微信昵称 nick"),
    ("gender", Kind::Choice, "性别 sex", "会员性别 用户性别"),
    ("birthday", Kind::Date, "生日 出生日期 birth_date date_of_birth", "会员生日 出生年月日 出生年月 dob"),
    ("country", Kind::Text, "国家", "国家或地区 国家/地区"),
    ("province", Kind::Integer, "省份 省", "所在省份 所在省"),
    ("city", Kind::Integer, "城市 市", "所在城市 所在市"),
    ("signature", Kind::Text, "个性签名 签名", ""),
    ("avatar_url", Kind::Text, "头像", "头像地址 头像链接 头像URL 会员头像 用户头像"),
    (
        "phone",
        Kind::Integer,
        "手机号 手机 手机号码 mobile",
        "联系电话 电话 电话号码 联系手机 会员手机号 会员手机 用户手机号 绑定手机 phone_number mobile_phone",
    ),
    ("email", Kind::Text, "邮箱 电子邮箱", "电子邮件 邮箱地址 email_address"),
    ("legal_name", Kind::Text, "真实姓名", "姓名 会员姓名 用户姓名"),
    ("legal_id", Kind::Code, "证件号码 身份证号 身份证号码", "身份证 证件号"),
    ("subject", Kind::Code, "", ""),
    ("points", Kind::Integer, "积分", "积分余额 当前积分 可用积分 剩余积分 会员积分"),
];

const SHOPS: [BuiltIn; 10] = [
    (SHOP_ID, Kind::Integer, "店铺ID", ""),
    (
        "name",
        Kind::Text,
        "店名 店铺名称 门店名称 商家名称 商户名称 店铺名 名称 shop_name",
        "店铺 门店 商家 商户",
    ),
    ("category", Kind::Text, "分类 店铺分类 门店分类 类别 品类 类目", "类型 店铺类型 门店类型"),
    ("address", Kind::Text, "地址 店铺地址 门店地址 商家地址 商户地址", "详细地址"),
    ("latitude", Kind::Decimal, "纬度 lat", ""),
    ("longitude", Kind::Decimal, "经度 lng lon", ""),
    ("opening_hours", Kind::Text, "营业时间 营业时段", "开放时间"),
    (
        PRICE_YUAN,
        Kind::Yuan,
        "人均消费（元） 人均（元） 人均价格（元） 人均价（元）",
        "人均消费 人均 人均价格 人均价",
    ),
    (PRICE_CENTS, Kind::Integer, "人均消费（分） 人均（分） 人均价格（分）", ""),
    ("images", Kind::List, "图片 店铺图片 门店图片", "图片链接 图片地址 照片"),
];

const REGIONS: [BuiltIn; 2] = [
    ("code", Kind::Integer, "行政区划代码 区划代码 地区代码 地区编码 adcode", "代码 编码"),
    ("name", Kind::Text, "名称 单位名称 地区名称 区划名称 行政区划名称", "地区 中文名"),
];

/// How well a header's name fits a column; the first is the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    OwnName,
    /// The label that operators gave to an extension field.
    Label,
    UsualName,
    LastResort,
}

pub(super) struct Column {
    pub name: String,
    pub kind: Kind,
    pub chinese_name: Option<String>,
    /// As [`plain`] leaves them.
    other_names: Vec<(String, Fit)>,
}

pub struct Columns {
    pub(super) all: Vec<Column>,
    /// The header is the first row that has one of these.
    pub(super) keys: &'static [&'static str],
    /// What a row stands for, such as "shop".
    pub(super) record: &'static str,
}

/// Without case, width, spaces or what joins words.
pub(super) fn plain(name: &str) -> String {
    name.chars().map(text::half_width).filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn snake_case(name: &str) -> String {
    name.trim().to_lowercase().replace([' ', '-'], "_")
}

impl Columns {
    fn new(built_in: &[BuiltIn], keys: &'static [&'static str], record: &'static str) -> Self {
        let column = |&(name, kind, usual, last_resorts): &BuiltIn| {
            let mut other_names = vec![(plain(name), Fit::UsualName)];
            other_names.extend(usual.split_whitespace().map(|name| (plain(name), Fit::UsualName)));
            other_names.extend(last_resorts.split_whitespace().map(|name| (plain(name), Fit::LastResort)));
            let chinese_name = usual.split_whitespace().next().map(String::from);
            Column { name: name.into(), kind, chinese_name, other_names }
        };
        Self { all: built_in.iter().map(column).collect(), keys, record }
    }

    /// Without the extension fields, which is enough to find the header.
    pub fn of_members() -> Self {
        Self::new(&MEMBERS, &[MEMBER_ID], "member")
    }

    pub fn of_shops() -> Self {
        Self::new(&SHOPS, &[SHOP_ID, "name"], "shop")
    }

    pub fn of_regions() -> Self {
        Self::new(&REGIONS, &["code", "name"], "region")
    }

    pub fn with_fields(mut self, schema: &Schema) -> Self {
        for (key, field) in schema.in_use() {
            let kind = match field.kind {
                FieldType::Text | FieldType::Url => Kind::Text,
                FieldType::Number => Kind::Decimal,
                FieldType::Boolean | FieldType::Choice => Kind::Choice,
                FieldType::Date => Kind::Date,
                FieldType::TextList => Kind::List,
            };
            let mut other_names = vec![(plain(key), Fit::UsualName)];
            other_names.extend(field.label_zh.iter().map(|label| (plain(label), Fit::Label)));
            other_names.extend(field.label.iter().map(|label| (plain(label), Fit::LastResort)));
            // "Status" is a field's label, but in an export it is the member's own status.
            other_names.retain(|(name, _)| {
                !name.is_empty() && !export::is_member_fact(name) && !self.is_key_name(name)
            });
            self.all.push(Column {
                name: key.clone(),
                kind,
                chinese_name: field.label_zh.clone(),
                other_names,
            });
        }
        self
    }

    pub(super) fn get(&self, name: &str) -> Option<&Column> {
        self.all.iter().find(|column| column.name == name)
    }

    pub(super) fn is_key_name(&self, name: &str) -> bool {
        let name = plain(name);
        let mut keys = self.keys.iter().filter_map(|key| self.get(key));
        keys.any(|key| key.other_names.iter().any(|(other, fit)| *other == name && *fit != Fit::LastResort))
    }

    /// Jishi's name for each of a header's: empty if it is to be ignored, and unchanged if it names no column.
    /// Of two that name the same column, the one that fits worse is not used.
    pub(super) fn resolve(&self, names: &[String], mapping: &Mapping) -> Vec<String> {
        let is_ignored = |name: &str| mapping.ignores(name) || refusals::COLUMNS.contains(&name);
        let found: Vec<_> =
            names.iter().map(|name| self.find(name, mapping).filter(|_| !is_ignored(name))).collect();
        let has_better = |column: &str, fit: Fit| {
            found.iter().flatten().any(|(other, other_fit)| *other == column && *other_fit < fit)
        };
        let resolve = |(name, found): (&String, &Option<(&str, Fit)>)| match *found {
            Some((column, fit)) if !has_better(column, fit) => column.to_owned(),
            _ if is_ignored(name) => String::new(),
            _ => snake_case(name),
        };
        names.iter().zip(&found).map(resolve).collect()
    }

    fn find<'a>(&'a self, name: &str, mapping: &'a Mapping) -> Option<(&'a str, Fit)> {
        let own = mapping.column(name).or_else(|| Some(self.get(&snake_case(name))?.name.as_str()));
        if let Some(own) = own {
            return Some((own, Fit::OwnName));
        }
        let name = plain(name);
        let without_hint = || HINTS.iter().find_map(|hint| name.strip_suffix(hint));
        self.best_fit(&name).or_else(|| self.best_fit(without_hint()?))
    }

    /// `None` also if two columns fit equally well.
    fn best_fit(&self, name: &str) -> Option<(&str, Fit)> {
        let mut fits = Vec::new();
        for column in &self.all {
            let named = column.other_names.iter().filter(|(other, _)| other == name);
            fits.extend(named.map(|(_, fit)| *fit).min().map(|fit| (column.name.as_str(), fit)));
        }
        fits.sort_by_key(|(_, fit)| *fit);
        match fits[..] {
            [(_, best), (_, next), ..] if best == next => None,
            _ => fits.first().copied(),
        }
    }
}

#[cfg(test)]
mod tests {
    use jishi_accounts::account::DetailsPatch;
    use jishi_profiles::ProfilePatch;

    use super::*;

    #[test]
    fn every_built_in_field_of_a_member_has_a_column() {
        let columns = Columns::of_members();
        for field in ProfilePatch::FIELDS.iter().chain(&DetailsPatch::FIELDS) {
            assert!(columns.get(field).is_some(), "{field}");
        }
    }
}
