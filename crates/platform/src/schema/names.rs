//! What can be told from the name of a table or column.

use std::collections::BTreeSet;

use jishi_kernel::{Error, Result};

use crate::db::{Database, Sql};

/// Pinyin cannot be told from English in general ("name" and "change" are both), so these are the usual words.
const PINYIN: &str = "beizhu biaoqian biaoti bianhao chengshi chuangjian dengji dianhua dianpu dingdan dizhi \
    fenlei gengxin huiyuan huodong jiage jifen jine kucun leixing mima mingcheng miaoshu neirong nianling nicheng \
    paixu pinglun riqi shanchu shangjia shangpin shengri shijian shouji shoujihao shuliang tiezi touxiang tupian \
    xingbie xingming yonghu youhuiquan youxiang zhanghao zhifu zhuangtai";
const MONEY: [&str; 9] = ["amount", "balance", "cents", "cost", "fee", "money", "price", "refund", "salary"];
const CODES: [&str; 6] = ["code", "hash", "key", "tag", "tags", "token"];

pub(super) fn is_snake_case(name: &str) -> bool {
    let is_word =
        |word: &str| !word.is_empty() && word.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9'));
    name.starts_with(|first: char| first.is_ascii_lowercase()) && name.split('_').all(is_word)
}

/// Written as one word, or a syllable at a time.
pub(super) fn is_pinyin(name: &str) -> bool {
    let words = Vec::from_iter(name.split('_'));
    let mut candidates = words.iter().map(|word| word.to_string()).chain(words.windows(2).map(<[_]>::concat));
    candidates.any(|candidate| PINYIN.split(' ').any(|word| word == candidate))
}

pub(super) fn is_boolean(name: &str) -> bool {
    name.starts_with("is_") || name.starts_with("has_")
}

pub(super) fn is_money(name: &str) -> bool {
    MONEY.contains(&last_word(name))
}

pub(super) fn is_code(name: &str) -> bool {
    CODES.contains(&last_word(name))
}

fn last_word(name: &str) -> &str {
    name.rsplit('_').next().unwrap_or(name)
}

/// Those of `names` that the server does not take unquoted. It knows its own words better than a list would.
pub(super) async fn reserved<'a>(
    db: &Database,
    names: impl Iterator<Item = &'a str>,
) -> Result<BTreeSet<&'a str>> {
    let mut reserved = BTreeSet::new();
    for name in BTreeSet::from_iter(names.filter(|name| is_snake_case(name))) {
        match db.one::<i64>(Sql::new("SELECT 1 AS ").push_word(name)).await {
            Ok(_) => {}
            Err(Error::Internal(_)) => drop(reserved.insert(name)),
            Err(error) => return Err(error),
        }
    }
    Ok(reserved)
}
