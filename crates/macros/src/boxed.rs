//! `#[boxed]` makes a plain function that returns a boxed future. Outside traits, the async function is kept under
//! another name, so that its body stays as it was written.

use std::mem;

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::visit_mut::VisitMut;
use syn::{
    Attribute, Block, Error, FnArg, ImplItem, Item, Lifetime, Receiver, ReturnType, Signature, TraitItem,
    Type, TypeImplTrait, TypeReference, Visibility, parse_quote,
};

pub fn expand(item: Item) -> syn::Result<TokenStream> {
    match item {
        Item::Fn(mut function) if is_boxable(&function.sig) => {
            let wrapper = wrap(&mut function.attrs, &mut function.vis, &mut function.sig, quote!());
            Ok(quote!(#wrapper #function))
        }
        Item::Impl(mut block) if block.trait_.is_none() && block.generics.type_params().next().is_none() => {
            let mut wrappers = Vec::new();
            for item in &mut block.items {
                if let ImplItem::Fn(method) = item
                    && method.vis != Visibility::Inherited
                    && is_boxable(&method.sig)
                {
                    wrappers.push(wrap(&mut method.attrs, &mut method.vis, &mut method.sig, quote!(Self::)));
                }
            }
            if wrappers.is_empty() {
                return Err(Error::new_spanned(block.self_ty, "it has no public async method to box"));
            }
            block.items.extend(wrappers.into_iter().map(ImplItem::Verbatim));
            Ok(quote!(#block))
        }
        Item::Impl(mut block) if block.trait_.is_some() => {
            for item in &mut block.items {
                if let ImplItem::Fn(method) = item {
                    box_in_place(&mut method.sig, Some(&mut method.block));
                }
            }
            Ok(quote!(#block))
        }
        Item::Trait(mut declaration) => {
            for item in &mut declaration.items {
                if let TraitItem::Fn(method) = item {
                    box_in_place(&mut method.sig, method.default.as_mut());
                }
            }
            Ok(quote!(#declaration))
        }
        _ => Err(Error::new(
            Span::call_site(),
            "expected a trait, or an async function or an impl without type parameters",
        )),
    }
}

/// A generic function is compiled in its callers anyway.
fn is_boxable(signature: &Signature) -> bool {
    struct ImplTraitFinder(bool);

    impl VisitMut for ImplTraitFinder {
        fn visit_type_impl_trait_mut(&mut self, _: &mut TypeImplTrait) {
            self.0 = true;
        }
    }

    let mut finder = ImplTraitFinder(false);
    finder.visit_signature_mut(&mut signature.clone());
    let generics = &signature.generics;
    signature.asyncness.is_some() && !finder.0 && generics.lifetimes().count() == generics.params.len()
}

/// Renames and hides the async function, and returns the function that takes its place.
fn wrap(
    attributes: &mut Vec<Attribute>,
    visibility: &mut Visibility,
    inner: &mut Signature,
    owner: TokenStream,
) -> TokenStream {
    let mut outer = inner.clone();
    inner.ident = format_ident!("{}_unboxed", inner.ident);
    let inner_name = &inner.ident;
    let visibility = mem::replace(visibility, Visibility::Inherited);

    let arguments = simplify_arguments(&mut outer);
    return_boxed_future(&mut outer);
    quote! {
        #(#attributes)*
        #[must_use = "a future does nothing unless it is awaited"]
        #[inline(never)]
        #visibility #outer {
            Box::pin(#owner #inner_name(#(#arguments),*))
        }
    }
}

/// For a trait's method, beside which there can be no second one.
fn box_in_place(signature: &mut Signature, body: Option<&mut Block>) {
    if signature.asyncness.is_some() {
        return_boxed_future(signature);
        if let Some(body) = body {
            *body = parse_quote!({ Box::pin(async move #body) });
        }
    }
}

fn return_boxed_future(signature: &mut Signature) {
    let output = name_lifetimes(signature);
    signature.asyncness = None;
    signature.output = parse_quote! {
        -> ::std::pin::Pin<Box<dyn ::std::future::Future<Output = #output> + Send + 'future>>
    };
}

/// Replaces patterns such as `mut page` with plain names, and returns the names.
fn simplify_arguments(signature: &mut Signature) -> Vec<TokenStream> {
    let simplify = |(position, input): (usize, &mut FnArg)| match input {
        FnArg::Receiver(Receiver { reference, mutability, self_token, .. }) => {
            mutability.take_if(|_| reference.is_none());
            quote!(#self_token)
        }
        FnArg::Typed(argument) => {
            let name = match &*argument.pat {
                syn::Pat::Ident(pattern) => pattern.ident.clone(),
                _ => format_ident!("argument_{position}"),
            };
            *argument.pat = parse_quote!(#name);
            quote!(#name)
        }
    };
    signature.inputs.iter_mut().enumerate().map(simplify).collect()
}

/// Gives the borrows in the arguments the lifetime `'future`, and returns the output's type.
///
/// A bound such as `'a: 'future` is added only where nothing else will do. With any bound on a function, the
/// compiler cannot use its cache to prove that the future is `Send`, and that takes minutes in a large crate.
fn name_lifetimes(signature: &mut Signature) -> Type {
    let elided_output: Type = match &signature.output {
        ReturnType::Default => parse_quote!(()),
        ReturnType::Type(_, output) => (**output).clone(),
    };
    // By Rust's rules, an elided lifetime in the output is that of `self`, or else of the only borrow.
    let mut output = elided_output.clone();
    OuterBorrows(parse_quote!('output)).visit_type_mut(&mut output);
    if output != elided_output {
        let lenders = if signature.receiver().is_some() { 1 } else { signature.inputs.len() };
        for input in signature.inputs.iter_mut().take(lenders) {
            OuterBorrows(parse_quote!('output)).visit_fn_arg_mut(input);
        }
        signature.generics.params.push(parse_quote!('output));
    }
    for input in &mut signature.inputs {
        OuterBorrows(parse_quote!('future)).visit_fn_arg_mut(input);
    }

    let takes_self = signature.receiver().is_some_and(|receiver| receiver.reference.is_none());
    let generics = &mut signature.generics;
    if takes_self {
        generics.make_where_clause().predicates.push(parse_quote!(Self: 'future));
    }
    generics.lifetimes_mut().for_each(|named| named.bounds.push(parse_quote!('future)));
    generics.params.push(parse_quote!('future));
    output
}

/// Names each `&` and `'_` that is not behind a reference. The others outlive that reference anyway.
struct OuterBorrows(Lifetime);

impl VisitMut for OuterBorrows {
    fn visit_receiver_mut(&mut self, receiver: &mut Receiver) {
        match &mut receiver.reference {
            Some((_, lifetime)) => _ = lifetime.get_or_insert_with(|| self.0.clone()),
            None => self.visit_type_mut(&mut receiver.ty),
        }
    }

    fn visit_type_reference_mut(&mut self, reference: &mut TypeReference) {
        reference.lifetime.get_or_insert_with(|| self.0.clone());
    }

    fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
        if lifetime.ident == "_" {
            *lifetime = self.0.clone();
        }
    }

    /// The borrows in `Fn(&T)` are that function's own.
    fn visit_parenthesized_generic_arguments_mut(&mut self, _: &mut syn::ParenthesizedGenericArguments) {}

    fn visit_type_bare_fn_mut(&mut self, _: &mut syn::TypeBareFn) {}
}
