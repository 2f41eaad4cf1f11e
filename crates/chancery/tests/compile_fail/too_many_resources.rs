chancery::supervisor_graph! {
    node APP = Terminate, task: app, resources: [
        R0: u8, R1: u8, R2: u8, R3: u8, R4: u8, R5: u8, R6: u8, R7: u8, R8: u8, R9: u8,
        R10: u8, R11: u8, R12: u8, R13: u8, R14: u8, R15: u8, R16: u8, R17: u8, R18: u8, R19: u8,
        R20: u8, R21: u8, R22: u8, R23: u8, R24: u8, R25: u8, R26: u8, R27: u8, R28: u8, R29: u8,
        R30: u8, R31: u8, R32: u8, R33: u8, R34: u8, R35: u8, R36: u8, R37: u8, R38: u8, R39: u8,
        R40: u8, R41: u8, R42: u8, R43: u8, R44: u8, R45: u8, R46: u8, R47: u8, R48: u8, R49: u8,
        R50: u8, R51: u8, R52: u8, R53: u8, R54: u8, R55: u8, R56: u8, R57: u8, R58: u8, R59: u8,
        R60: u8, R61: u8, R62: u8, R63: u8, R64: u8,
    ];
}

fn main() {}
