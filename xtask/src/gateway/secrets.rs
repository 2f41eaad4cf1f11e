//! The token and the signing key. There is no default for either: they are made on first use.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use gateway_format::{KeyPair, Seed};
use tempfile::NamedTempFile;

use crate::cargo;

/// Relative to the repository, which ignores it.
pub const DIRECTORY: &str = "firmware/gateway/secrets";
const MIN_TOKEN_CHARACTERS: usize = 16;

pub struct Secrets {
    pub token: String,
    pub keys: KeyPair,
}

impl Secrets {
    pub fn of_this_checkout() -> Result<Self> {
        Self::in_directory(&cargo::root().join(DIRECTORY))
    }

    /// Reads the secrets in `directory`, making those that are missing.
    pub fn in_directory(directory: &Path) -> Result<Self> {
        fs::create_dir_all(directory)?;
        let (token_path, key_path) = (directory.join("token"), directory.join("signing-key"));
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
        let first = Secrets::in_directory(here.path())?;
        let again = Secrets::in_directory(here.path())?;
        let other = Secrets::in_directory(there.path())?;
        assert_eq!((&first.token, first.keys.pk), (&again.token, again.keys.pk));
        assert_ne!(first.token, other.token);
        assert_ne!(first.keys.pk, other.keys.pk);
        Ok(())
    }

    #[test]
    fn a_damaged_secret_is_named_and_left_as_it_is() -> Result<()> {
        for name in ["token", "signing-key"] {
            let directory = tempfile::tempdir()?;
            let path = directory.path().join(name);
            fs::write(&path, "short")?;
            let error = Secrets::in_directory(directory.path())
                .err()
                .context("it is refused")?;
            assert!(error.to_string().contains(name), "{error}");
            assert_eq!(fs::read_to_string(path)?, "short");
        }
        Ok(())
    }
}
