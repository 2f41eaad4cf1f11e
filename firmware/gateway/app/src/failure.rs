//! The errors that workers return. The supervisor keeps one byte of each.

use chancery::ErrorCode;

#[derive(Clone, Copy, Debug)]
pub enum Failure {
    Provoked = 1,
    SensorSilent,
    CannotListen,
}

impl ErrorCode for Failure {
    fn code(&self) -> u8 {
        *self as u8
    }
}

impl Failure {
    const TEXTS: [(Self, &str); 3] = [
        (Self::Provoked, "provoked by a client"),
        (Self::SensorSilent, "the sensor does not answer"),
        (Self::CannotListen, "cannot listen on the port"),
    ];

    /// Turns that byte back into words.
    pub fn describe(code: u8) -> Option<&'static str> {
        let found = Self::TEXTS
            .iter()
            .find(|(failure, _)| failure.code() == code);
        found.map(|(_, text)| *text)
    }
}
