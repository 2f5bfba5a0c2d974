//! Rules for a value whose limits are known only while the program runs.

use std::ops::RangeInclusive;

use crate::errors;
use crate::invalid::Invalid;

/// The rule for a whole number with bounds.
pub fn within(range: RangeInclusive<i64>) -> impl FnOnce(i64) -> Result<i64, Invalid> {
    move |number| {
        range.contains(&number).then_some(number).ok_or_else(|| {
            let (min, max) = range.into_inner();
            if min == max { errors::not_the_only_value(min, max) } else { errors::out_of_range(min, max) }
        })
    }
}

/// The rule for the length of a list.
pub fn at_most<T>(most: usize) -> impl FnOnce(Vec<T>) -> Result<Vec<T>, Invalid> {
    move |items| match items.len() <= most {
        true => Ok(items),
        false => Err(errors::too_many(most)),
    }
}
