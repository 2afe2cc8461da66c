/* Written by tools/fit-math. Each P is listed from its constant term up, after the
 * relative error that it leaves in the result. */
#pragma once

#if REAL_BITS == 32
/* exp(x) = 1 + x + x^2 P(x): 2^-25.8 */
static const float EXP_TAIL[] = {0x1.fffffep-2f, 0x1.5554bp-3f, 0x1.555674p-5f, 0x1.12279p-7f,
                                 0x1.6bebe6p-10f};
/* exp2(x) = 1 + x P(x): 2^-27.4 */
static const float EXP2_TAIL[] = {0x1.62e43p-1f,  0x1.ebfbecp-3f, 0x1.c6afd2p-5f,
                                  0x1.3b251ep-7f, 0x1.5ed8p-10f,  0x1.46111ep-13f};
/* log(1 + x) = x + x^2 P(x): 2^-24.8 */
static const float LOG_TAIL[] = {-0x1.fffffap-2f, 0x1.5556f4p-2f, -0x1.00049ap-2f, 0x1.98d2c2p-3f,
                                 -0x1.535d2ep-3f, 0x1.31851p-3f,  -0x1.250492p-3f, 0x1.65c7b6p-4f};
/* atanh(x) = x + x^3 / 3 + x^5 P(x^2): 2^-36.8 */
static const float ATANH_FINE_TAIL[] = {0x1.999ap-3f, 0x1.24527cp-3f, 0x1.dfa256p-4f};
/* sin(x) = x + x^3 P(x^2): 2^-27.6 */
static const float SIN_TAIL[] = {-0x1.555542p-3f, 0x1.1106p-7f, -0x1.98da8cp-13f};
/* cos(x) = 1 + x^2 P(x^2): 2^-32.6 */
static const float COS_TAIL[] = {-0x1.p-1f, 0x1.555548p-5f, -0x1.6c0af4p-10f, 0x1.99911cp-16f};
/* tan(x) = x + x^3 P(x^2): 2^-28.8 */
static const float TAN_TAIL[] = {0x1.555566p-2f, 0x1.110c04p-3f,  0x1.bb225ap-5f, 0x1.59d1dcp-6f,
                                 0x1.7206a8p-7f, -0x1.01be8p-11f, 0x1.31a3ap-8f};
/* atan(x) = x + x^3 P(x^2): 2^-27.2 */
static const float ATAN_TAIL[] = {-0x1.55553ep-2f, 0x1.9991e4p-3f,  -0x1.242088p-3f,
                                  0x1.c08c8p-4f,   -0x1.5809f2p-4f, 0x1.da2d08p-5f,
                                  -0x1.fd810ap-6f, 0x1.641f78p-7f,  -0x1.d334cap-10f};
/* sinh(x) = x + x^3 P(x^2): 2^-31.6 */
static const float SINH_TAIL[] = {0x1.555556p-3f, 0x1.1110ep-7f, 0x1.a022bcp-13f, 0x1.756c1ep-19f};
/* tanh(x) = x + x^3 P(x^2): 2^-27.7 */
static const float TANH_TAIL[] = {-0x1.555532p-2f, 0x1.1106f6p-3f, -0x1.b835a4p-5f, 0x1.51f8cep-6f,
                                  -0x1.750cdcp-8f};
/* erf(x) = x + x P(x^2): 2^-29.3 */
static const float ERF_TAIL[] = {0x1.06eba8p-3f, -0x1.81273ep-2f,  0x1.ce2ce6p-4f, -0x1.b7f71ep-6f,
                                 0x1.53f258p-8f, -0x1.a3533cp-11f, 0x1.477808p-14f};
/* erf(1 + x) = 1 - exp2(P(x)): 2^-27.2 */
static const float ERF_EXPONENT[] = {-0x1.558eaep+1f, -0x1.e7532p+1f, -0x1.37638ap+0f,
                                     -0x1.ea7a68p-5f, 0x1.d3956p-7f,  -0x1.5951c8p-9f,
                                     0x1.18ba06p-12f};
/* erfc(x) = exp(-x^2) (1 + q P(q - 1/2)) / (1 + 2 x), q = x / (x + 3): 2^-25.8 */
static const float ERFC_TAIL[] = {0x1.03148cp-1f,  -0x1.8df4cep+0f, 0x1.5d406ep+1f, -0x1.b0fd94p+1f,
                                  0x1.797a9p+1f,   -0x1.86b512p+0f, 0x1.83fe2ep-9f, 0x1.45b54ap-1f,
                                  -0x1.ebaceep-3f, -0x1.e66b88p-3f};
/* 1 / gamma(1 + x) = 1 + x P(x): 2^-27.2 */
static const float GAMMA_TAIL[] = {0x1.2788dp-1f,  -0x1.4fcf4p-1f,  -0x1.58165ep-5f,
                                   0x1.551284p-3f, -0x1.599916p-5f, -0x1.3bb27p-7f,
                                   0x1.d2fef2p-8f, -0x1.1eca04p-10f};
/* These add up to 2 / pi, scaled so that none underflows. */
enum { TWO_OVER_PI_SCALE = 100 };
static const float TWO_OVER_PI[] = {0x1.45f306p+99f,  0x1.b9391p+74f, 0x1.529fc2p+48f,
                                    0x1.d5f47ep+22f,  -0x1.65912p-3f, 0x1.b6c52cp-29f,
                                    -0x1.9b0ef2p-54f, 0x1.041fe6p-80f};
#else
/* exp(x) = 1 + x + x^2 P(x): 2^-60.3 */
static const double EXP_TAIL[] = {0x1.p-1,
                                  0x1.5555555555559p-3,
                                  0x1.5555555555559p-5,
                                  0x1.111111110f712p-7,
                                  0x1.6c16c16c1598ap-10,
                                  0x1.a01a01af5d9a2p-13,
                                  0x1.a01a019e25fa8p-16,
                                  0x1.71ddfa4d03534p-19,
                                  0x1.27e506fe13906p-22,
                                  0x1.af5a9f29a7e06p-26,
                                  0x1.1f0eec7a3afd8p-29};
/* exp2(x) = 1 + x P(x): 2^-57.7 */
static const double EXP2_TAIL[] = {
    0x1.62e42fefa39efp-1,  0x1.ebfbdff82c59cp-3,  0x1.c6b08d704a0dfp-5,  0x1.3b2ab6fba1269p-7,
    0x1.5d87fe78b1db6p-10, 0x1.4309130be1ebbp-13, 0x1.ffcbfc000c27fp-17, 0x1.62bfce3458bcdp-20,
    0x1.b526019ecda9cp-24, 0x1.e6110840fae0dp-28, 0x1.e81d3347a5427p-32};
/* atanh(x) = x + x^3 P(x^2): 2^-59.5 */
static const double ATANH_TAIL[] = {
    0x1.5555555555592p-2, 0x1.999999997ff4cp-3, 0x1.24924941dd66p-3, 0x1.c71c5217db413p-4,
    0x1.74663c2fefa9bp-4, 0x1.39a1fb79ebf11p-4, 0x1.2f03064183a73p-4};
/* atanh(x) = x + x^3 / 3 + x^5 P(x^2): 2^-66.3 */
static const double ATANH_FINE_TAIL[] = {
    0x1.9999999999b3p-3,  0x1.2492492457d6p-3,  0x1.c71c722d66ac1p-4, 0x1.745ce9e30d235p-4,
    0x1.3b1eec225471ap-4, 0x1.0f7fe6ac6f963p-4, 0x1.0e42ceaf47ee2p-4};
/* sin(x) = x + x^3 P(x^2): 2^-57.4 */
static const double SIN_TAIL[] = {-0x1.5555555555544p-3,  0x1.111111110f0c6p-7,
                                  -0x1.a01a019b17d1cp-13, 0x1.71de349d6cfc1p-19,
                                  -0x1.ae5dba9497a28p-26, 0x1.5d6126b402c09p-33};
/* cos(x) = 1 + x^2 P(x^2): 2^-63.4 */
static const double COS_TAIL[] = {-0x1.p-1,
                                  0x1.5555555555547p-5,
                                  -0x1.6c16c16c14776p-10,
                                  0x1.a01a019bb8911p-16,
                                  -0x1.27e4f7572a7fdp-22,
                                  0x1.1ee9734cd7968p-29,
                                  -0x1.8f70a838be672p-37};
/* tan(x) = x + x^3 P(x^2): 2^-58.6 */
static const double TAN_TAIL[] = {
    0x1.5555555555569p-2,  0x1.111111110f8b7p-3,   0x1.ba1ba1bb6d953p-5,  0x1.664f48389df58p-6,
    0x1.226e3f0760a14p-7,  0x1.d6d22e914cc87p-9,   0x1.7dbba08ea7d6dp-10, 0x1.34599cfa88b2dp-11,
    0x1.0247b8964cd69p-12, 0x1.437b57fd225e9p-14,  0x1.4a2e624ceec3bp-14, -0x1.4eccd3f2fc546p-15,
    0x1.fa2620488237cp-15, -0x1.f6ba94d3b1e74p-16, 0x1.7287a4ee8311ap-17};
/* atan(x) = x + x^3 P(x^2): 2^-56.6 */
static const double ATAN_TAIL[] = {
    -0x1.5555555555526p-2, 0x1.99999999955b3p-3,  -0x1.249249237f518p-3,  0x1.c71c717fcde59p-4,
    -0x1.745d11ae5a158p-4, 0x1.3b1366990f5e4p-4,  -0x1.110e511f17475p-4,  0x1.e1bba61bd125ep-5,
    -0x1.ae5e7195bca98p-5, 0x1.82dad45d40ef7p-5,  -0x1.59a3f860d5259p-5,  0x1.2c2e52332b4ap-5,
    -0x1.e9f9f552a10d7p-6, 0x1.683cb61bbfaeap-6,  -0x1.c78fbae37d56dp-7,  0x1.d7b92545553ap-8,
    -0x1.7a39aed2568ap-9,  0x1.b3fb059a8f42ep-11, -0x1.3f36973f62ca2p-13, 0x1.bbee39c128117p-17};
/* sinh(x) = x + x^3 P(x^2): 2^-61.8 */
static const double SINH_TAIL[] = {
    0x1.5555555555556p-3,  0x1.111111111101ep-7,  0x1.a01a01a037264p-13, 0x1.71de3a3b074c8p-19,
    0x1.ae646ff457616p-26, 0x1.6116f5004869bp-33, 0x1.b5c8725fc0803p-41};
/* tanh(x) = x + x^3 P(x^2): 2^-56.4 */
static const double TANH_TAIL[] = {
    -0x1.55555555554ffp-2,  0x1.111111110ac93p-3, -0x1.ba1ba1b503f4bp-5,  0x1.664f477a7eb8bp-6,
    -0x1.226e1623dd29dp-7,  0x1.d6cf272c64592p-9, -0x1.7d689b41b1602p-10, 0x1.3365e52475b4fp-11,
    -0x1.df5431297a3d6p-13, 0x1.438e850f5b8ep-14, -0x1.0da28eb39497bp-16};
/* erf(x) = x + x P(x^2): 2^-56.0 */
static const double ERF_TAIL[] = {
    0x1.06eba8214db68p-3,  -0x1.812746b03799dp-2,  0x1.ce2f21a03f8b8p-4,  -0x1.b82ce311a973fp-6,
    0x1.565bcceed832cp-8,  -0x1.c02daeb693d9fp-11, 0x1.f9a296a68ac2p-14,  -0x1.f4c82df4ffa5ep-17,
    0x1.b96b4ae11b3ccp-20, -0x1.5b8c128d9ab97p-23, 0x1.d3dae1743909cp-27, -0x1.a234bb51adfc2p-31};
/* erf(1 + x) = 1 - exp2(P(x)): 2^-56.4 */
static const double ERF_EXPONENT[] = {
    -0x1.558eada6637f3p+1,  -0x1.e75328fe78c2cp+1,  -0x1.37627e9b5d8dep+0,  -0x1.eb313685dab8dp-5,
    0x1.da57640d57db7p-7,   -0x1.7603d991a8cdbp-9,  0x1.6701ab1591bd5p-12,  0x1.3e3e11f8fc469p-15,
    -0x1.492a6d3e4b37ap-15, 0x1.d42bce2678a44p-17,  -0x1.9cc96d0a94ebdp-19, 0x1.3d1995fb8a0a7p-22,
    0x1.67cada4765524p-24,  -0x1.9e0a93b151a5bp-25, 0x1.a68322b735cb7p-27,  -0x1.05b4af9b219b2p-29,
    0x1.7acbf5c7672dfp-33,  -0x1.ee38e8b94880cp-38};
/* erfc(x) = exp(-x^2) (1 + q P(q - 1/2)) / (1 + 2 x), q = x / (x + 3): 2^-54.9 */
static const double ERFC_TAIL[] = {
    0x1.03148b5f9261dp-1,   -0x1.8df4cdbd61a94p+0, 0x1.5d40a2324c5bcp+1, -0x1.b0fdddbee4728p+1,
    0x1.79703b438186dp+1,   -0x1.86984b2e14b8dp+0, 0x1.2387219496a23p-7, 0x1.426c151f076a5p-1,
    -0x1.2b7898dae684fp-2,  -0x1.b58ad2110d10dp-3, 0x1.b202f28ebb1dcp-3, 0x1.6ac32c8d20516p-4,
    -0x1.17b5c49a2c9ddp-3,  -0x1.cbd78d816ae23p-5, 0x1.6964950e685c2p-4, 0x1.9f367ac2ac543p-5,
    -0x1.bc6515004476cp-5,  -0x1.9bd194439de3fp-5, 0x1.a42c8f64b076bp-6, 0x1.610668e533685p-5,
    -0x1.93deeddfc9b5ep-10, -0x1.6bc953173829ep-6, -0x1.09fb711f14932p-7};
/* 1 / gamma(1 + x) = 1 + x P(x): 2^-57.8 */
static const double GAMMA_TAIL[] = {
    0x1.2788cfc6fb619p-1,   -0x1.4fcf4026afa2dp-1,  -0x1.5815e8fa270c9p-5,  0x1.5512320b43a7p-3,
    -0x1.59af103c322edp-5,  -0x1.3b4af2837db76p-7,  0x1.d919c52678a0fp-8,   -0x1.3171136e77e86p-10,
    -0x1.c364fbf1b4cfep-13, 0x1.0c8aa9a188b8ep-13,  -0x1.51cf200c46bd3p-16, -0x1.502b785a7530dp-20,
    0x1.304c75d90239dp-20,  -0x1.af42cdfd4a10cp-23, 0x1.4c26077eecc73p-28};
/* These add up to 2 / pi, scaled so that none underflows. */
enum { TWO_OVER_PI_SCALE = 500 };
static const double TWO_OVER_PI[] = {
    0x1.45f306dc9c883p+499,  -0x1.6b01ec5417056p+445, -0x1.6447e493ad4cep+391,
    0x1.e21c820ff28b2p+337,  -0x1.508510ea79237p+282, 0x1.b8e909374b802p+226,
    -0x1.b6d115f62e6dep+172, -0x1.80f10a71a76b3p+117, 0x1.cfba208d7d4bbp+62,
    -0x1.2edec598e3f65p+6,   -0x1.741037d8cdc54p-49,  0x1.cc1a99cfa4e42p-103,
    0x1.7e2ef7e4a0ec8p-158,  -0x1.da00087e99fcp-218,  -0x1.0d0ee74a5f593p-272,
    0x1.f6d367ecf27cbp-328,  0x1.36e9e8c7ecd3dp-385,  -0x1.00ae9456c229cp-439,
    -0x1.41a0e84c2f8c6p-496, -0x1.0eb5ada2b2809p-553, -0x1.0277039517bd5p-607,
    0x1.98237e3db5d6p-667};
#endif
