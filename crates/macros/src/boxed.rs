//! `#[boxed]`. Each async function is kept under another name, and a plain function returns its future in a box.

use std::mem;

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{
    Attribute, Error, FnArg, ImplItem, Item, Lifetime, Receiver, ReturnType, Signature, Type, TypeImplTrait,
    TypeReference, Visibility, parse_quote,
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
        _ => Err(Error::new(
            Span::call_site(),
            "expected an async function or an impl, without type parameters",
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
    let mut outer = Signature { asyncness: None, ..inner.clone() };
    inner.ident = format_ident!("{}_unboxed", inner.ident);
    let inner_name = &inner.ident;
    let visibility = mem::replace(visibility, Visibility::Inherited);

    let arguments = simplify_arguments(&mut outer);
    let output = name_lifetimes(&mut outer);
    outer.output = parse_quote! {
        -> ::std::pin::Pin<Box<dyn ::std::future::Future<Output = #output> + Send + 'future>>
    };
    quote! {
        #(#attributes)*
        #[must_use = "a future does nothing unless it is awaited"]
        #[inline(never)]
        #visibility #outer {
            Box::pin(#owner #inner_name(#(#arguments),*))
        }
    }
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

/// Makes each borrow in the arguments outlive `'future`, and returns the output's type with its lifetimes named.
fn name_lifetimes(signature: &mut Signature) -> Type {
    let mut lifetimes = Vec::from_iter(signature.generics.lifetimes().map(|named| named.lifetime.clone()));
    let mut new_lifetimes = Vec::new();
    let mut namer = ElidedLifetimes(|| {
        let lifetime = Lifetime::new(&format!("'borrow_{}", new_lifetimes.len()), Span::call_site());
        new_lifetimes.push(lifetime.clone());
        lifetime
    });
    signature.inputs.iter_mut().for_each(|input| namer.visit_fn_arg_mut(input));

    let mut output = match &signature.output {
        ReturnType::Default => parse_quote!(()),
        ReturnType::Type(_, output) => (**output).clone(),
    };
    // By Rust's rules, an elided lifetime in the output is that of `self`, or else of the only borrow.
    if let Some(first) = new_lifetimes.first() {
        ElidedLifetimes(|| first.clone()).visit_type_mut(&mut output);
    }

    let generics = &mut signature.generics;
    generics.params.extend(new_lifetimes.iter().map(|new| -> syn::GenericParam { parse_quote!(#new) }));
    generics.params.push(parse_quote!('future));
    lifetimes.extend(new_lifetimes);
    let bounds = &mut generics.make_where_clause().predicates;
    bounds.extend(lifetimes.iter().map(|borrow| -> syn::WherePredicate { parse_quote!(#borrow: 'future) }));
    if signature.receiver().is_some() {
        signature.generics.make_where_clause().predicates.push(parse_quote!(Self: 'future));
    }
    output
}

/// Gives each `&` and `'_` the lifetime that its function returns.
struct ElidedLifetimes<F>(F);

impl<F: FnMut() -> Lifetime> VisitMut for ElidedLifetimes<F> {
    fn visit_receiver_mut(&mut self, receiver: &mut Receiver) {
        match &mut receiver.reference {
            Some((_, lifetime)) => _ = lifetime.get_or_insert_with(&mut self.0),
            None => self.visit_type_mut(&mut receiver.ty),
        }
    }

    fn visit_type_reference_mut(&mut self, reference: &mut TypeReference) {
        reference.lifetime.get_or_insert_with(&mut self.0);
        visit_mut::visit_type_reference_mut(self, reference);
    }

    fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
        if lifetime.ident == "_" {
            *lifetime = self.0();
        }
    }

    /// The borrows in `Fn(&T)` are that function's own.
    fn visit_parenthesized_generic_arguments_mut(&mut self, _: &mut syn::ParenthesizedGenericArguments) {}

    fn visit_type_bare_fn_mut(&mut self, _: &mut syn::TypeBareFn) {}
}
