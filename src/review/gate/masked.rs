//! A text on its way into review, with its secrets held back so that they can be put into what is approved.

use anyhow::{Result, ensure};

use crate::{
    kind::{Fields, FieldsExt, Operation, source, text},
    redact::{Masked, Secrets},
    review::Checked,
    store::{Content, Draft, Store},
};

const BYTE_ORDER_MARK: &str = "\u{feff}";

pub(in crate::review) struct MaskedText {
    /// As the store gets it.
    pub text: String,
    pub secrets: Secrets,
    /// The number after that of its last mask.
    pub next_mask: usize,
    byte_order_mark: &'static str,
}

impl MaskedText {
    pub fn new(original: &str, first_mask: usize) -> Result<Self> {
        let (byte_order_mark, body) = match original.strip_prefix(BYTE_ORDER_MARK) {
            Some(body) => (BYTE_ORDER_MARK, body),
            None => ("", original),
        };
        let masked = Masked::numbered_from(body, first_mask);
        ensure!(
            !masked.secrets.hide_a_command(),
            "a secret in it holds `$(` or backticks, so a mask would hide a command from the reviewer"
        );
        Ok(Self {
            text: masked.text,
            secrets: masked.secrets,
            next_mask: masked.next_number,
            byte_order_mark,
        })
    }

    /// The fields of its draft, named after its first line.
    pub fn fields(&self) -> Fields {
        let mut fields = Fields::new();
        fields.set_title(&source::title_from(&self.text));
        text::set_content(&mut fields, self.text.clone());
        fields
    }

    /// Makes `fields`, which hold this text, ready for the store.
    pub fn prepare(&self, store: &Store, fields: Fields) -> Result<(Checked, Content)> {
        let checked = Checked::new(store, Operation::create(text::KIND, fields))?;
        let content = checked.content()?;
        ensure!(
            text::content(content.fields()) == self.text,
            "its secrets cannot all be masked, so it could not be given back as it is"
        );
        Ok((checked, content))
    }

    /// The text of the accepted draft, with the secrets in their places.
    pub fn approved(&self, draft: &Draft) -> Result<String> {
        let body = self.secrets.put_back(text::content(&draft.operation.input));
        ensure!(
            !body.is_empty(),
            "the approved text cannot be read from the store"
        );
        Ok(format!("{}{body}", self.byte_order_mark))
    }
}
