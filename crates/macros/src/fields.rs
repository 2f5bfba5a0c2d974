//! What every derive reads of a struct.

use syn::{Attribute, Data, DeriveInput, Expr, Field, Ident, Lit};

pub fn named_fields(input: &DeriveInput) -> syn::Result<Vec<(&Ident, &Field)>> {
    let refusal = || syn::Error::new_spanned(&input.ident, "this derive needs a struct with named fields");
    let Data::Struct(data) = &input.data else { return Err(refusal()) };
    data.fields.iter().map(|field| Ok((field.ident.as_ref().ok_or_else(refusal)?, field))).collect()
}

pub fn doc_comment(attributes: &[Attribute]) -> String {
    let line = |attribute: &Attribute| match &attribute.meta.require_name_value().ok()?.value {
        Expr::Lit(syn::ExprLit { lit: Lit::Str(text), .. }) => Some(text.value().trim().to_owned()),
        _ => None,
    };
    Vec::from_iter(called("doc", attributes).filter_map(line)).join("\n")
}

pub fn called<'a>(name: &'a str, attributes: &'a [Attribute]) -> impl Iterator<Item = &'a Attribute> {
    attributes.iter().filter(move |attribute| attribute.path().is_ident(name))
}
