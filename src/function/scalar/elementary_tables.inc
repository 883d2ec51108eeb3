// Written by tests/oracle/elementary_tables.py, which sums each series to 50 digits or more.
// A row's parts add up to its value. Leading parts are short, so that products with them are exact.

// ln(2)
CONSTANT f64 kLn2[2] = {0x1.62e42fefa38p-1, 0x1.ef35793c7673p-45};

// ln(2) / 64
CONSTANT f64 kExpStep[2] = {0x1.62e42fefap-7, 0x1.cf79abc9e3b3ap-46};

// 1 / ln(2)
CONSTANT f64 kLog2OfE[2] = {0x1.7154768p+0, -0x1.6a3e80f444178p-27};

// 1 / ln(10)
CONSTANT f64 kLog10OfE[2] = {0x1.bcb7b18p-2, -0x1.6c8d78e6acaa4p-29};

// pi / 2
CONSTANT f64 kRightAngle[2] = {0x1.921fb58p+0, -0x1.dde973dcb3b3ap-27};

// pi / 128
CONSTANT f64 kAngleStep[4] = {0x1.921fb54p-6, 0x1.10b462p-36, -0x1.cb3b398p-61, -0x1.d747f23e32ed7p-89};

// ln(128 / j), for j from 91
CONSTANT f64 kLogs[91][2] = {
    {0x1.5d5bddf596p-2, -0x1.a0b2a08a465dcp-47}, {0x1.522ae0738ap-2, 0x1.ebe708164c759p-45},
    {0x1.4718dc271cp-2, 0x1.06c18fb4c14c5p-44}, {0x1.3c25277333p-2, 0x1.83b54b606bd5cp-46},
    {0x1.314f1e1d36p-2, -0x1.8e27ad3213cb8p-45}, {0x1.269621134ep-2, -0x1.1b61f10522625p-44},
    {0x1.1bf99635a7p-2, -0x1.1ac89575c2125p-44}, {0x1.1178e8227ep-2, 0x1.1ef78ce2d07f2p-44},
    {0x1.07138604d6p-2, -0x1.e76324e912b17p-44}, {0x1.f991c6cb3cp-3, -0x1.90d04cd7cc834p-44},
    {0x1.e530effe72p-3, -0x1.fdbdbb13f7c18p-44}, {0x1.d1037f2656p-3, -0x1.84a7e75b6f6e4p-47},
    {0x1.bd087383bep-3, -0x1.d4bc4595412b6p-45}, {0x1.a93ed3c8aep-3, -0x1.8724350562169p-45},
    {0x1.95a5adcf7p-3, 0x1.7f22858a0ff6fp-47}, {0x1.823c16551ap-3, 0x1.e0ddb9a631e83p-46},
    {0x1.6f0128b756p-3, 0x1.577390d31ef0fp-44}, {0x1.5bf406b544p-3, -0x1.27023eb68981cp-46},
    {0x1.4913d8333cp-3, -0x1.53e43558124c4p-44}, {0x1.365fcb015ap-3, -0x1.fd3a0afb9691bp-44},
    {0x1.23d712a49cp-3, 0x1.00d238fd3df5cp-46}, {0x1.1178e8227ep-3, 0x1.1ef78ce2d07f2p-45},
    {0x1.fe89139dbcp-4, 0x1.56594d82f7a82p-44}, {0x1.da72763844p-4, 0x1.a89401fa71733p-46},
    {0x1.b6ac88dad4p-4, 0x1.b1bdff50225c7p-44}, {0x1.9335e5d594p-4, 0x1.3115c3abd47dap-45},
    {0x1.700d30aeacp-4, 0x1.c1e8da99ded32p-49}, {0x1.4d3115d208p-4, -0x1.53a2582f4e1efp-48},
    {0x1.2aa04a447p-4, 0x1.7a48ba8b1cb41p-44}, {0x1.08598b59e4p-4, -0x1.7e5dd7009902cp-46},
    {0x1.ccb73cddd8p-5, 0x1.965c36e09f5fep-44}, {0x1.894aa149f8p-5, 0x1.9a19a8be97661p-44},
    {0x1.466aed42ep-5, -0x1.c167375bdfd28p-45}, {0x1.0415d89e78p-5, -0x1.dddc7f461c516p-44},
    {0x1.8492528c9p-6, -0x1.aa0ba325a0c34p-45}, {0x1.020565893p-6, 0x1.611d27c8e8417p-44},
    {0x1.010157588p-7, 0x1.bce251998b506p-44}, {0x0p+0, 0x0p+0},
    {-0x1.fe02a6b1p-8, -0x1.9e23f0dda40e4p-46}, {-0x1.fc0a8b0fcp-7, -0x1.f1e7cf6d3a69cp-50},
    {-0x1.7b91b07d6p-6, 0x1.3b955b602ace4p-44}, {-0x1.f829b0e78p-6, -0x1.980267c7e09e4p-45},
    {-0x1.39e87b9fe8p-5, -0x1.eafd480ad9015p-44}, {-0x1.77458f633p-5, 0x1.181dce586af09p-44},
    {-0x1.b42dd71198p-5, 0x1.c827ae5d6704cp-46}, {-0x1.f0a30c0118p-5, 0x1.d599e83368e91p-45},
    {-0x1.16536eea38p-4, 0x1.47c5e768fa309p-46}, {-0x1.341d7961bcp-4, -0x1.1d0929983761p-44},
    {-0x1.51b073f06p-4, -0x1.83f69278e686ap-44}, {-0x1.6f0d28ae58p-4, 0x1.4b4641b664613p-44},
    {-0x1.8c345d6318p-4, -0x1.b20f5acb42a66p-44}, {-0x1.a926d3a4acp-4, -0x1.563650bd22a9cp-44},
    {-0x1.c5e548f5bcp-4, -0x1.d0c57585fbe06p-46}, {-0x1.e27076e2bp-4, 0x1.a342c2af0003cp-45},
    {-0x1.fec9131dcp-4, 0x1.54555d1ae6607p-44}, {-0x1.0d77e7cd08p-3, -0x1.cb2cd2ee2f482p-44},
    {-0x1.1b72ad52f6p-3, -0x1.e80a41811a396p-45}, {-0x1.29552f82p-3, 0x1.5b967f4471dfcp-44},
    {-0x1.371fc201e8p-3, -0x1.ee8779b2d8abcp-44}, {-0x1.44d2b6ccb8p-3, 0x1.70cc16135783cp-46},
    {-0x1.526e5e3a1cp-3, 0x1.790ba37fc5238p-44}, {-0x1.5ff3070a7ap-3, 0x1.8586f183bebf2p-44},
    {-0x1.6d60fe719ep-3, 0x1.bc6e557134767p-44}, {-0x1.7ab890210ep-3, 0x1.bdb9072534a58p-45},
    {-0x1.87fa06520cp-3, -0x1.22120401202fcp-44}, {-0x1.9525a9cf46p-3, 0x1.297137d9f158fp-44},
    {-0x1.a23bc1fe2cp-3, 0x1.539cd91dc9f0bp-44}, {-0x1.af3c94e80cp-3, 0x1.a4e633fcd9066p-52},
    {-0x1.bc286742d8p-3, -0x1.9ac53f39d121cp-44}, {-0x1.c8ff7c79aap-3, 0x1.7794f689f8434p-45},
    {-0x1.d5c216b4fcp-3, 0x1.1ba91bbca681bp-45}, {-0x1.e27076e2bp-3, 0x1.a342c2af0003cp-44},
    {-0x1.ef0adcbdc6p-3, 0x1.b26b79c86af24p-45}, {-0x1.fb9186d5e4p-3, 0x1.d572aab993c87p-47},
    {-0x1.0402594b4dp-2, -0x1.036b89ef42d7fp-48}, {-0x1.0a324e2739p-2, -0x1.c6bee7ef4030ep-47},
    {-0x1.1058bf9ae5p-2, 0x1.4ab9d817d52cdp-44}, {-0x1.1675cababap-2, -0x1.8380e731f55c4p-44},
    {-0x1.1c898c169ap-2, 0x1.81410e5c62affp-44}, {-0x1.22941fbcf8p-2, 0x1.a6976f5eb0963p-44},
    {-0x1.2895a13de8p-2, -0x1.a8d7ad24c13fp-44}, {-0x1.2e8e2bae12p-2, 0x1.67b1e99b72bd8p-45},
    {-0x1.347dd9a988p-2, 0x1.5594dd4c58092p-45}, {-0x1.3a64c55694p-2, -0x1.7a71cbcd735dp-44},
    {-0x1.404308686ap-2, -0x1.f8ef43049f7d3p-44}, {-0x1.4618bc21c6p-2, 0x1.3d82f484c84ccp-46},
    {-0x1.4be5f95778p-2, 0x1.d7c92cd9ad824p-44}, {-0x1.51aad872ep-2, 0x1.f4bd8db0a7cc1p-44},
    {-0x1.5767717456p-2, 0x1.64ead9524d7cap-44}, {-0x1.5d1bdbf581p-2, 0x1.8d6bdc9c7c238p-44},
    {-0x1.62c82f2b9cp-2, -0x1.e54bdbd7c8a98p-44},
};

// 2^(j / 64)
CONSTANT f64 kPowersOfTwo[64][2] = {
    {0x1p+0, 0x0p+0}, {0x1.02c9a4p+0, -0x1.887f9f1190835p-28},
    {0x1.059b0dp+0, 0x1.8ac2ba1d73e2ap-27}, {0x1.0874518p+0, 0x1.d66f20230d7c9p-30},
    {0x1.0b5587p+0, -0x1.833b784eb3a37p-27}, {0x1.0e3ec3p+0, 0x1.69e8d10103a17p-27},
    {0x1.11301dp+0, 0x1.25b50a4ebbf1bp-32}, {0x1.1429abp+0, -0x1.56d2204cbefe7p-28},
    {0x1.172b84p+0, -0x1.c15742919041cp-27}, {0x1.1a35be8p+0, 0x1.b7e5ba9e5b4c8p-27},
    {0x1.1d4873p+0, 0x1.68b9aa7805b8p-28}, {0x1.2063b88p+0, 0x1.8a3358ee3bac1p-30},
    {0x1.2387a7p+0, -0x1.8a9dc7993e052p-28}, {0x1.26b4568p+0, -0x1.0ec1916d42cc6p-27},
    {0x1.29e9df8p+0, -0x1.70108f69ed175p-27}, {0x1.2d285a8p+0, -0x1.1bfcf4bff6e2bp-28},
    {0x1.306fe08p+0, 0x1.18db8a96f46adp-27}, {0x1.33c08bp+0, 0x1.320b7fa64e431p-27},
    {0x1.371a738p+0, -0x1.8aac6ab1d756p-29}, {0x1.3a7db38p+0, -0x1.8d30048af21b7p-27},
    {0x1.3dea65p+0, -0x1.f6e5eee525f6fp-27}, {0x1.4160a2p+0, 0x1.f72e29f84325cp-28},
    {0x1.44e086p+0, 0x1.8624b40c4dbdp-30}, {0x1.486a2b8p+0, -0x1.1f6197f61f2e2p-27},
    {0x1.4bfdad8p+0, -0x1.64eaec715e343p-27}, {0x1.4f9b278p+0, -0x1.62d35952cc275p-28},
    {0x1.5342b58p+0, -0x1.62b07e20f57c4p-28}, {0x1.56f4738p+0, -0x1.4ad82599135p-28},
    {0x1.5ab07ep+0, -0x1.5bd5eb539b67fp-27}, {0x1.5e76f18p+0, -0x1.296f5bc8b20dap-27},
    {0x1.6247ebp+0, 0x1.d2ac258f87d03p-31}, {0x1.662388p+0, 0x1.2a91124893ecfp-27},
    {0x1.6a09e68p+0, -0x1.80c4336f74d05p-28}, {0x1.6dfb24p+0, -0x1.cd72e886ef8eap-27},
    {0x1.71f75e8p+0, 0x1.d8bee7ba46e1ep-29}, {0x1.75feb58p+0, -0x1.bd98374091656p-28},
    {0x1.7a1147p+0, 0x1.f580c36bea881p-27}, {0x1.7e2f338p+0, -0x1.30b19defa2fd4p-28},
    {0x1.8258998p+0, 0x1.4cce128acf88bp-28}, {0x1.868d998p+0, 0x1.a2497640720edp-27},
    {0x1.8ace54p+0, 0x1.15506dadd3e2bp-27}, {0x1.8f1ae98p+0, 0x1.1577362b98274p-28},
    {0x1.93737bp+0, 0x1.9b8bc9e8a0388p-29}, {0x1.97d82ap+0, -0x1.0d8d83a30b6f8p-31},
    {0x1.9c4918p+0, 0x1.51f8480e3e236p-27}, {0x1.a0c6678p+0, 0x1.aef2b2594d6d4p-27},
    {0x1.a5503bp+0, 0x1.1f12ae45a1225p-27}, {0x1.a9e6b58p+0, -0x1.4301205e0a6dep-27},
    {0x1.ae89f98p+0, 0x1.5ad3ad5e8734dp-28}, {0x1.b33a2b8p+0, 0x1.3c57ebdaff43ap-30},
    {0x1.b7f76fp+0, 0x1.7daf237553d84p-27}, {0x1.bcc1e9p+0, 0x1.2f074891ee83dp-30},
    {0x1.c199bep+0, -0x1.3d56b1eeef9a7p-27}, {0x1.c67f13p+0, -0x1.a82eb4b5dec8p-28},
    {0x1.cb720ep+0, -0x1.8837cb757e1a1p-27}, {0x1.d072d48p+0, 0x1.03c4bdc687918p-27},
    {0x1.d5818ep+0, -0x1.822dbc6d12fd3p-27}, {0x1.da9e6p+0, 0x1.ed9942b84600dp-27},
    {0x1.dfc973p+0, 0x1.bdcdaf5cb4656p-27}, {0x1.e502ee8p+0, -0x1.d30027630bb4p-30},
    {0x1.ea4afap+0, 0x1.52486cc2c7b9dp-27}, {0x1.efa1bfp+0, -0x1.9ea5d888e02dep-28},
    {0x1.f507658p+0, 0x1.b722a033a7c26p-27}, {0x1.fa7c18p+0, 0x1.9e90d82e90a7ep-28},
};

// sin(j * pi / 128)
CONSTANT f64 kSines[65][2] = {
    {0x0p+0, 0x0p+0}, {0x1.92155f8p-6, -0x1.7266081b1d631p-36},
    {0x1.91f65fp-5, 0x1.0dd813e6ed42fp-33}, {0x1.2d5209p-4, 0x1.670cfae65f775p-31},
    {0x1.917a6cp-4, -0x1.eb25ea0f138c7p-31}, {0x1.f564e58p-4, -0x1.568cf1cbb1f72p-32},
    {0x1.2c8107p-3, -0x1.719ec5dd9ffebp-31}, {0x1.5e21448p-3, -0x1.ba601cd59c011p-30},
    {0x1.8f8b84p-3, -0x1.cb2cfaa4da337p-30}, {0x1.c0b8268p-3, 0x1.3f27b17e50ebcp-30},
    {0x1.f19f978p-3, 0x1.90af8d57a4222p-30}, {0x1.111d26p-2, 0x1.58fb3bb049841p-29},
    {0x1.294063p-2, -0x1.2a60fa574a369p-30}, {0x1.4135c98p-2, -0x1.f44cff5e6d077p-29},
    {0x1.58f9a78p-2, -0x1.2a701180f7eep-29}, {0x1.708853p-2, 0x1.f48b3d5da731p-31},
    {0x1.87de2a8p-2, -0x1.51569d2e59dbap-30}, {0x1.9ef794p-2, 0x1.d476c516da813p-29},
    {0x1.b5d1008p-2, 0x1.e15cc02b66c59p-30}, {0x1.cc66e98p-2, 0x1.31c45e16850e6p-30},
    {0x1.e2b5d38p-2, 0x1.bd8ec78362475p-36}, {0x1.f8ba4d8p-2, 0x1.fc4d5cfda27cp-29},
    {0x1.0738798p-1, 0x1.22ffed9697fafp-29}, {0x1.11eb358p-1, -0x1.f25a6ebde476dp-28},
    {0x1.1c73b38p-1, 0x1.ae68c86c9774ap-29}, {0x1.26d055p-1, -0x1.917690abb4e88p-28},
    {0x1.30ff8p-1, -0x1.8f47e58f7e631p-28}, {0x1.3affa28p-1, 0x1.2050b93c7c4bcp-29},
    {0x1.44cf328p-1, -0x1.7b7114f3fc4afp-28}, {0x1.4e6cab8p-1, 0x1.f1f2f489e149fp-28},
    {0x1.57d6938p-1, -0x1.b989b02eae413p-28}, {0x1.610b758p-1, -0x1.7169909251b35p-28},
    {0x1.6a09e68p-1, -0x1.80c4336f74d05p-29}, {0x1.72d0838p-1, -0x1.00069bcac43c4p-33},
    {0x1.7b5df2p-1, 0x1.3557d76f0ac85p-28}, {0x1.83b0e08p-1, 0x1.ffcbb6e90bdfp-28},
    {0x1.8bc8068p-1, 0x1.8a8ba05a743dap-28}, {0x1.93a2248p-1, 0x1.9263fb4f5066ap-29},
    {0x1.9b3e048p-1, -0x1.8f17e98771434p-34}, {0x1.a29a7ap-1, 0x1.189e0776ba27fp-31},
    {0x1.a9b6628p-1, 0x1.0ea1a3033ec62p-29}, {0x1.b090a58p-1, 0x1.501ff9b64974p-33},
    {0x1.b728348p-1, -0x1.7348e1378d3e6p-28}, {0x1.bd7c0bp-1, -0x1.c8356b304b4e6p-28},
    {0x1.c38b2fp-1, 0x1.80bdb0d23e9d1p-29}, {0x1.c954b2p-1, 0x1.3411f4f68244fp-29},
    {0x1.ced7af8p-1, -0x1.e19c46879edafp-28}, {0x1.d4134dp-1, 0x1.4dc939ac42b5bp-29},
    {0x1.d906bdp-1, -0x1.9ae573aea067cp-30}, {0x1.ddb13b8p-1, -0x1.333dc39f0f20ep-29},
    {0x1.e212108p-1, -0x1.84bc8da0298eep-28}, {0x1.e6288fp-1, -0x1.db8f7708b5ab8p-28},
    {0x1.e9f4158p-1, -0x1.39d225a27d387p-29}, {0x1.ed740e8p-1, -0x1.2f6d3985f4e1cp-30},
    {0x1.f0a7ef8p-1, 0x1.c9186b952c7aep-28}, {0x1.f38f3bp-1, -0x1.cd8d3b9d7bafbp-28},
    {0x1.f6297dp-1, -0x1.1469faa77a357p-34}, {0x1.f8764f8p-1, 0x1.38a5d49ab2567p-28},
    {0x1.fa7558p-1, -0x1.eeb5d2bd05465p-30}, {0x1.fc2647p-1, 0x1.c33fa68f64334p-30},
    {0x1.fd88dap-1, 0x1.e89292cf04139p-28}, {0x1.fe9cdbp-1, -0x1.7f3be2f56f099p-28},
    {0x1.ff621ep-1, 0x1.bcb6bef1d421fp-28}, {0x1.ffd886p-1, 0x1.099a19765595dp-30},
    {0x1p+0, 0x0p+0},
};

// atan(j / 32)
CONSTANT f64 kArctangents[33][2] = {
    {0x0p+0, 0x0p+0}, {0x1.ffd55b8p-6, 0x1.d4bb12542779dp-33},
    {0x1.ff55bb8p-5, -0x1.a6042c724d362p-34}, {0x1.7ee1828p-4, -0x1.fd0ef173ed953p-32},
    {0x1.fd5ba98p-4, 0x1.5617b6e32c898p-31}, {0x1.3d6eee8p-3, 0x1.8cc4d8b0d1d86p-32},
    {0x1.7b97b48p-3, 0x1.e72d811347b0bp-30}, {0x1.b90d75p-3, 0x1.493051022f622p-30},
    {0x1.f5b75f8p-3, 0x1.2c80dd62adb8fp-31}, {0x1.18bf5ap-2, 0x1.85f8bc130ca47p-29},
    {0x1.3627738p-2, -0x1.f02868658e951p-31}, {0x1.530ad98p-2, 0x1.51cd49db5337p-30},
    {0x1.6f6194p-2, 0x1.e4def08e71546p-30}, {0x1.8b24d38p-2, 0x1.4a1b256db42e9p-30},
    {0x1.a64eecp-2, 0x1.e611fe5b6427dp-29}, {0x1.c0db4c8p-2, 0x1.4ec9ef8cf8c64p-30},
    {0x1.dac6708p-2, -0x1.4f22584ba901cp-29}, {0x1.f40dd08p-2, 0x1.aa0a0be5c66d2p-29},
    {0x1.0657e98p-1, -0x1.9267981d5b496p-28}, {0x1.1255d98p-1, 0x1.fde9547b50944p-28},
    {0x1.1e00ba8p-1, 0x1.ef7f59f9b5c83p-28}, {0x1.2958e58p-1, 0x1.308e30dec318ap-29},
    {0x1.345f02p-1, -0x1.98e4225dfbdd9p-28}, {0x1.3f13fb8p-1, 0x1.3d2de87b3e2d2p-30},
    {0x1.4978fap-1, 0x1.934f7092419a8p-28}, {0x1.538f578p-1, 0x1.c4830f5c8916bp-28},
    {0x1.5d58988p-1, -0x1.d2c9cfdffae37p-30}, {0x1.66d6638p-1, 0x1.23e086d22b203p-29},
    {0x1.700a7c8p-1, -0x1.43dce618c34d2p-28}, {0x1.78f6bcp-1, -0x1.516750d7f2befp-28},
    {0x1.819d0b8p-1, -0x1.d4eb666fdd88ap-30}, {0x1.89ff6p-1, -0x1.501c10aadcd2fp-30},
    {0x1.921fb58p-1, -0x1.dde973dcb3b3ap-28},
};

// 1 / (2 * pi), from 64 bits before its point
CONSTANT u32 kTurnBits[39] = {
    0x00000000u, 0x00000000u, 0x28be60dbu, 0x9391054au, 0x7f09d5f4u, 0x7d4d3770u, 0x36d8a566u,
    0x4f10e410u, 0x7f9458eau, 0xf7aef158u, 0x6dc91b8eu, 0x909374b8u, 0x01924bbau, 0x82746487u,
    0x3f877ac7u, 0x2c4a69cfu, 0xba208d7du, 0x4baed121u, 0x3a671c09u, 0xad17df90u, 0x4e64758eu,
    0x60d4ce7du, 0x272117e2u, 0xef7e4a0eu, 0xc7fe25ffu, 0xf7816603u, 0xfbcbc462u, 0xd6829b47u,
    0xdb4d9fb3u, 0xc9f2c26du, 0xd3d18fd9u, 0xa797fa8bu, 0x5d49eeb1u, 0xfaf97c5eu, 0xcf41ce7du,
    0xe294a4bau, 0x9afed7ecu, 0x47e35742u, 0x1580cc11u,
};
