//! The token and the signing key. There is no default for either: they are made on first use.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use gateway_format::{KeyPair, Seed};
use tempfile::NamedTempFile;

use crate::cargo;

/// Relative to the repository, which ignores it.
const DIRECTORY: &str = "firmware/gateway/secrets";
const MIN_TOKEN_CHARACTERS: usize = 16;

pub struct Secrets {
    pub token: String,
    pub keys: KeyPair,
}

/// A demo prints its token, so that one must open no real device.
#[derive(Clone, Copy)]
pub enum Token {
    Demo,
    Factory,
}

impl Token {
    /// Where this checkout keeps it.
    pub fn path(self) -> String {
        format!("{DIRECTORY}/{}", self.file_name())
    }

    fn file_name(self) -> &'static str {
        match self {
            Self::Demo => "token",
            Self::Factory => "factory-token",
        }
    }
}

impl Secrets {
    pub fn of_this_checkout(token: Token) -> Result<Self> {
        Self::in_directory(&cargo::root().join(DIRECTORY), token)
    }

    /// New ones that are kept nowhere, for a device that lasts one test.
    pub fn throwaway() -> Result<Self> {
        Self::in_directory(tempfile::tempdir()?.path(), Token::Demo)
    }

    /// Reads the secrets in `directory`, making those that are missing.
    fn in_directory(directory: &Path, token: Token) -> Result<Self> {
        fs::create_dir_all(directory)?;
        let token_path = directory.join(token.file_name());
        let key_path = directory.join("signing-key");
        let token = read_or_make(&token_path)?;
        ensure!(
            token.len() >= MIN_TOKEN_CHARACTERS
                && token.bytes().all(|byte| byte.is_ascii_alphanumeric()),
            "{} must hold at least {MIN_TOKEN_CHARACTERS} letters and digits; delete it to get a new token",
            token_path.display()
        );
        let mut seed = [0; Seed::BYTES];
        let keys = hex::decode_to_slice(read_or_make(&key_path)?, &mut seed)
            .ok()
            .and_then(|()| KeyPair::try_from_seed(Seed::new(seed)).ok())
            .with_context(|| format!("{} must hold a key of 64 hex digits", key_path.display()))?;
        Ok(Self { token, keys })
    }
}

fn read_or_make(path: &Path) -> Result<String> {
    if !path.exists() {
        let mut random = [0; 32];
        getrandom::fill(&mut random)?;
        // Only its owner can read a temporary file, and it appears whole or not at all.
        let mut file = NamedTempFile::new_in(path.parent().context("it is a file")?)?;
        writeln!(file, "{}", hex::encode(random))?;
        match file.persist_noclobber(path) {
            Err(lost) if lost.error.kind() != ErrorKind::AlreadyExists => return Err(lost.into()),
            _ => {}
        }
    }
    let text =
        fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(text.trim().to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_made_once_and_differ_between_checkouts() -> Result<()> {
        let (here, there) = (tempfile::tempdir()?, tempfile::tempdir()?);
        let first = Secrets::in_directory(here.path(), Token::Demo)?;
        let again = Secrets::in_directory(here.path(), Token::Demo)?;
        let other = Secrets::in_directory(there.path(), Token::Demo)?;
        assert_eq!((&first.token, first.keys.pk), (&again.token, again.keys.pk));
        assert_ne!(first.token, other.token);
        assert_ne!(first.keys.pk, other.keys.pk);
        Ok(())
    }

    #[test]
    fn a_factory_image_shares_the_demos_key_but_not_its_token() -> Result<()> {
        let directory = tempfile::tempdir()?;
        let demo = Secrets::in_directory(directory.path(), Token::Demo)?;
        let factory = Secrets::in_directory(directory.path(), Token::Factory)?;
        assert_ne!(demo.token, factory.token);
        assert_eq!(demo.keys.pk, factory.keys.pk);
        Ok(())
    }

    #[test]
    fn a_damaged_secret_is_named_and_left_as_it_is() -> Result<()> {
        for name in ["token", "signing-key"] {
            let directory = tempfile::tempdir()?;
            let path = directory.path().join(name);
            fs::write(&path, "short")?;
            let error = Secrets::in_directory(directory.path(), Token::Demo)
                .err()
                .context("it is refused")?;
            assert!(error.to_string().contains(name), "{error}");
            assert_eq!(fs::read_to_string(path)?, "short");
        }
        Ok(())
    }
}
