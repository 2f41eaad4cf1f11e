chancery::supervisor_graph! {
    executor E0; executor E1; executor E2; executor E3; executor E4; executor E5;
    executor E6; executor E7; executor E8; executor E9; executor E10; executor E11;
    executor E12; executor E13; executor E14; executor E15; executor E16; executor E17;
    executor E18; executor E19; executor E20; executor E21; executor E22; executor E23;
    executor E24; executor E25; executor E26; executor E27; executor E28; executor E29;
    executor E30; executor E31; executor E32; executor E33; executor E34; executor E35;
    executor E36; executor E37; executor E38; executor E39; executor E40; executor E41;
    executor E42; executor E43; executor E44; executor E45; executor E46; executor E47;
    executor E48; executor E49; executor E50; executor E51; executor E52; executor E53;
    executor E54; executor E55; executor E56; executor E57; executor E58; executor E59;
    executor E60; executor E61; executor E62; executor E63; executor E64; executor E65;
    executor E66; executor E67; executor E68; executor E69; executor E70; executor E71;
    executor E72; executor E73; executor E74; executor E75; executor E76; executor E77;
    executor E78; executor E79; executor E80; executor E81; executor E82; executor E83;
    executor E84; executor E85; executor E86; executor E87; executor E88; executor E89;
    executor E90; executor E91; executor E92; executor E93; executor E94; executor E95;
    executor E96; executor E97; executor E98; executor E99; executor E100; executor E101;
    executor E102; executor E103; executor E104; executor E105; executor E106; executor E107;
    executor E108; executor E109; executor E110; executor E111; executor E112; executor E113;
    executor E114; executor E115; executor E116; executor E117; executor E118; executor E119;
    executor E120; executor E121; executor E122; executor E123; executor E124; executor E125;
    executor E126; executor E127; executor E128; executor E129; executor E130; executor E131;
    executor E132; executor E133; executor E134; executor E135; executor E136; executor E137;
    executor E138; executor E139; executor E140; executor E141; executor E142; executor E143;
    executor E144; executor E145; executor E146; executor E147; executor E148; executor E149;
    executor E150; executor E151; executor E152; executor E153; executor E154; executor E155;
    executor E156; executor E157; executor E158; executor E159; executor E160; executor E161;
    executor E162; executor E163; executor E164; executor E165; executor E166; executor E167;
    executor E168; executor E169; executor E170; executor E171; executor E172; executor E173;
    executor E174; executor E175; executor E176; executor E177; executor E178; executor E179;
    executor E180; executor E181; executor E182; executor E183; executor E184; executor E185;
    executor E186; executor E187; executor E188; executor E189; executor E190; executor E191;
    executor E192; executor E193; executor E194; executor E195; executor E196; executor E197;
    executor E198; executor E199; executor E200; executor E201; executor E202; executor E203;
    executor E204; executor E205; executor E206; executor E207; executor E208; executor E209;
    executor E210; executor E211; executor E212; executor E213; executor E214; executor E215;
    executor E216; executor E217; executor E218; executor E219; executor E220; executor E221;
    executor E222; executor E223; executor E224; executor E225; executor E226; executor E227;
    executor E228; executor E229; executor E230; executor E231; executor E232; executor E233;
    executor E234; executor E235; executor E236; executor E237; executor E238; executor E239;
    executor E240; executor E241; executor E242; executor E243; executor E244; executor E245;
    executor E246; executor E247; executor E248; executor E249; executor E250;
}

fn main() {}
