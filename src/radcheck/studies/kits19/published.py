"""The figures as printed in Ivanova and Dinov, BPAD chapter 8. Their digits set the tolerance."""

_PRINTED = {
    "cohort": ("n=210 benign=18 prevalence=0.914 deaths=21 censored=189 max_years=8.41"),
    "age": ("min=1.00 q1=50.00 median=61.00 q3=68.00 max=90.00 mean=58.35 under_18=4"),
    "flags": (
        "egfr_pre.ge90=33 egfr_pre.missing=57 egfr_pre.numeric=120 egfr_post.ge90=22 "
        "egfr_post.age_lt16=2 egfr_post.missing=53 egfr_post.numeric=133 "
        "ischemia.partial.missing=10 ischemia.partial.not_applicable=0 "
        "ischemia.partial.numeric=130 ischemia.radical.missing=0 "
        "ischemia.radical.not_applicable=70 ischemia.radical.numeric=0 "
        "hospitalization.died_before_discharge=1 hospitalization.numeric=209"
    ),
    "surgery": (
        "partial=140 radical=70 laparoscopic=28 open=60 robotic=122 retroperitoneal=39 "
        "transperitoneal=171"
    ),
    "bland_altman": ("bias=0.055 lower=-2.25 upper=2.36 width=4.61 median_size=4.0"),
    "split": (
        "dev.n=161 dev.prevalence=0.919 dev.deaths=20 dev.benign=13 ext.n=49 ext.prevalence=0.898 "
        "ext.deaths=1 ext.benign=5 slice_mm.median_dev=5.00 slice_mm.median_ext=0.50 "
        "slice_mm.wilcoxon_p=0.0000 inplane_mm.median_dev=0.78 inplane_mm.median_ext=0.81 "
        "inplane_mm.wilcoxon_p=0.278 size.median_dev=4.30 size.median_ext=2.80 "
        "size.wilcoxon_p=0.0036 age.median_dev=61.00 age.median_ext=60.00 age.wilcoxon_p=0.426 "
        "bmi.median_dev=29.47 bmi.median_ext=32.09 bmi.wilcoxon_p=0.156"
    ),
    "prep": (
        "age.median=61.000 age.center=58.826 age.scale=14.098 bmi.median=29.470 bmi.center=30.949 "
        "bmi.scale=6.564 log_size.median=1.459 log_size.center=1.438 log_size.scale=0.564 "
        "radical.median=0.000 radical.center=0.373 radical.scale=0.485 open_access.median=0.000 "
        "open_access.center=0.311 open_access.scale=0.464 male.median=1.000 male.center=0.609 "
        "male.scale=0.490 smoke_ever.median=1.000 smoke_ever.center=0.559 smoke_ever.scale=0.498 "
        "ckd_yes.median=0.000 ckd_yes.center=0.075 ckd_yes.scale=0.263 inplane_mm.median=0.779 "
        "inplane_mm.center=0.793 inplane_mm.scale=0.110 external.mean_of_means=-0.148 "
        "external.mean_of_sds=0.985"
    ),
    "vif": (
        "age=1.23 bmi=1.77 log_size=1.79 radical=1.85 open_access=1.13 male=1.26 smoke_ever=1.14 "
        "ckd_yes=1.07 inplane_mm=2.04"
    ),
    "kappa": ("x=2.6 xtx=6.8"),
    "pca": (
        "pct1=20.7 pct2=18.5 pct3=14.6 pct4=13.0 pct5=9.8 cumulative1=20.7 cumulative2=39.2 "
        "cumulative3=53.7 cumulative4=66.8 cumulative5=76.5 components_for_90=7"
    ),
    "correlation": (
        "identity.pearson=0.9311 identity.spearman=0.9300 identity.kendall=0.7970 "
        "log.pearson=0.9318 log.spearman=0.9300 log.kendall=0.7970 sqrt.pearson=0.9382 "
        "sqrt.spearman=0.9300 sqrt.kendall=0.7970"
    ),
    "smd": (
        "slice_mm=3.654 radical=0.376 smoke_ever=0.303 open_access=0.244 size=0.204 male=0.198 "
        "bmi=-0.150 egfr_pre=0.139 age=0.138 inplane_mm=-0.135"
    ),
    "morph": (
        "case_00000.slice_mm=0.5 case_00000.kidney_cm3=387.450 case_00000.tumour_cm3=7.824 "
        "case_00000.eq_diam_cm=2.463 case_00000.sphericity=0.557 case_00001.slice_mm=0.5 "
        "case_00001.kidney_cm3=474.834 case_00001.tumour_cm3=7.265 case_00001.eq_diam_cm=2.403 "
        "case_00001.sphericity=0.429 case_00002.slice_mm=1.0 case_00002.kidney_cm3=542.161 "
        "case_00002.tumour_cm3=34.976 case_00002.eq_diam_cm=4.058 case_00002.sphericity=0.612 "
        "case_00003.slice_mm=1.0 case_00003.kidney_cm3=393.211 case_00003.tumour_cm3=10.225 "
        "case_00003.eq_diam_cm=2.693 case_00003.sphericity=0.616 case_00004.slice_mm=4.0 "
        "case_00004.kidney_cm3=439.857 case_00004.tumour_cm3=18.848 case_00004.eq_diam_cm=3.302 "
        "case_00004.sphericity=0.644 case_00005.slice_mm=0.5 case_00005.kidney_cm3=430.187 "
        "case_00005.tumour_cm3=60.293 case_00005.eq_diam_cm=4.865 case_00005.sphericity=0.571 "
        "mean_abs_difference_cm=0.23"
    ),
    "join": ("rows=6 dropped=204"),
    "phantom": (
        "eroded.volume_cm3=5.521 eroded.surface_cm2=26.022 eroded.sphericity=0.581 "
        "eroded.eq_diam_cm=2.193 eroded.sv_index=8.330 reference.volume_cm3=7.228 "
        "reference.surface_cm2=30.986 reference.sphericity=0.583 reference.eq_diam_cm=2.399 "
        "reference.sv_index=8.289 dilated.volume_cm3=9.158 dilated.surface_cm2=35.906 "
        "dilated.sphericity=0.590 dilated.eq_diam_cm=2.596 dilated.sv_index=8.203"
    ),
    "phantom_pct": (
        "eroded.volume=-23.6 eroded.surface=-16.0 eroded.sphericity=-0.5 eroded.eq_diam=-8.6 "
        "dilated.volume=26.7 dilated.surface=15.9 dilated.sphericity=1.0 dilated.eq_diam=8.2"
    ),
    "logit": (
        "log_size.or=10.723 log_size.lower=1.806 log_size.upper=63.671 age.or=0.987 "
        "age.lower=0.940 age.upper=1.036 bmi.or=1.003 bmi.lower=0.917 bmi.upper=1.098 "
        "radical.or=0.225 radical.lower=0.035 radical.upper=1.443 open_access.or=1.703 "
        "open_access.lower=0.332 open_access.upper=8.740 male.or=2.390 male.lower=0.707 "
        "male.upper=8.078 smoke_ever.or=0.980 smoke_ever.lower=0.284 smoke_ever.upper=3.375"
    ),
    "malignancy": (
        "events_per_predictor=1.9 dev_base_brier=0.0742 ext_auc=0.727 ext_brier=0.0800 "
        "ext_base_brier=0.0916"
    ),
    "egfr": (
        "intercept.estimate=-43.1083 intercept.se=17.0443 intercept.t=-2.5292 intercept.p=0.0132 "
        "egfr_pre.estimate=0.5507 egfr_pre.se=0.1146 egfr_pre.t=4.8061 egfr_pre.p=0.0000 "
        "age.estimate=0.1170 age.se=0.1415 age.t=0.8270 age.p=0.4105 radical.estimate=18.9697 "
        "radical.se=3.9832 radical.t=4.7624 radical.p=0.0000 log_size.estimate=-2.9349 "
        "log_size.se=3.0765 log_size.t=-0.9540 log_size.p=0.3427 bmi.estimate=0.1959 "
        "bmi.se=0.2449 bmi.t=0.7998 bmi.p=0.4260 n=93 r2=0.406 adjusted_r2=0.372 "
        "residual_sd=13.36 null_rmse=16.86"
    ),
    "procedure": (
        "partial_benign=12 partial_malignant=128 radical_benign=6 radical_malignant=64 "
        "partial_prevalence=0.914 radical_prevalence=0.914 partial_median_size=3.0 "
        "radical_median_size=6.6 crude_or=1.000 crude_p=1.0000 adjusted_or=0.261 "
        "adjusted_p=0.0599"
    ),
    "km": (
        "year1.at_risk=152 year1.events=9 year1.survival=0.949 year1.lower=0.917 "
        "year1.upper=0.982 year2.at_risk=118 year2.events=7 year2.survival=0.900 "
        "year2.lower=0.854 year2.upper=0.948 year3.at_risk=71 year3.events=3 year3.survival=0.870 "
        "year3.lower=0.816 year3.upper=0.928 year5.at_risk=37 year5.events=0 year5.survival=0.870 "
        "year5.lower=0.816 year5.upper=0.928"
    ),
    "followup": ("median_observed_years=2.16"),
    "logrank": (
        "chisq=6.53 p=0.0106 observed_partial=8 observed_radical=13 expected_partial=13.56 "
        "expected_radical=7.44"
    ),
    "cox": (
        "age.hr=1.022 age.lower=0.986 age.upper=1.058 age.p=0.233 log_size.hr=2.789 "
        "log_size.lower=1.023 log_size.upper=7.603 log_size.p=0.045 radical.hr=1.133 "
        "radical.lower=0.336 radical.upper=3.818 radical.p=0.840 male.hr=1.787 male.lower=0.690 "
        "male.upper=4.629 male.p=0.232 concordance=0.741 concordance_se=0.056 "
        "events_per_parameter=5.2"
    ),
    "zph": (
        "age.chisq=2.0237 age.p=0.1549 log_size.chisq=1.2186 log_size.p=0.2696 "
        "radical.chisq=1.4680 radical.p=0.2257 male.chisq=0.2016 male.p=0.6534 "
        "global.chisq=4.5408 global.p=0.3377"
    ),
    "ladder": (
        "alone.hr=3.003 alone.lower=1.24 alone.upper=7.28 alone.p=0.0149 size.hr=1.325 "
        "size.lower=0.40 size.upper=4.40 size.p=0.645 size_age_sex.hr=1.133 "
        "size_age_sex.lower=0.34 size_age_sex.upper=3.82 size_age_sex.p=0.840"
    ),
    "predictive_value": (
        "p05.ppv=0.174 p05.npv=0.987 p10.ppv=0.308 p10.npv=0.973 p20.ppv=0.500 p20.npv=0.941 "
        "p50.ppv=0.800 p50.npv=0.800 p914.ppv=0.977 p914.npv=0.273 ppv_fold_range=8 "
        "example_numerator=0.731 example_denominator=0.749"
    ),
    "true_incidence": ("year1=0.0528 year2=0.0936 year3=0.1250 year5=0.1679 year8=0.2019"),
    "growth": (
        "year1.exponential=13.3 year1.logistic=13.1 year1.gompertz=12.9 year2.exponential=22.0 "
        "year2.logistic=21.4 year2.gompertz=19.6 year3.exponential=36.5 year3.logistic=34.6 "
        "year3.gompertz=28.5 year5.exponential=100.6 year5.logistic=84.9 year5.gompertz=53.1 "
        "year10.exponential=1265.1 year10.logistic=360.0 year10.gompertz=148.3 k=0.00139 "
        "diameter_8=2.48 diameter_64=4.96 logistic_inflection_day=2971 "
        "gompertz_inflection_day=4234 two_scan_k=0.00111 two_scan_doubling_days=624"
    ),
    "cv_malignancy": (
        "full_auc=0.621 full_brier=0.0750 full_skill=-0.011 size_auc=0.684 size_brier=0.0717 "
        "size_skill=0.034 mean_precision_all_ranks=0.116"
    ),
    "cv_knn": (
        "auc_k1=0.498 auc_k3=0.509 auc_k5=0.590 auc_k7=0.646 auc_k11=0.662 auc_k15=0.693 "
        "auc_k21=0.683 auc_k31=0.558 auc_k45=0.547 auc_k65=0.478"
    ),
    "cv_egfr": ("rmse=14.29 r2=0.281"),
    "cv_nested_ridge": (
        "global_auc=0.582 global_brier=0.0739 nested_auc=0.439 nested_brier=0.0762"
    ),
    "cv_families": (
        "logistic_auc=0.535 knn11_auc=0.665 ridge_auc=0.432 forest_auc=0.485 svm_auc=0.350 "
        "logistic_brier=0.0806 knn11_brier=0.0737 ridge_brier=0.0757 forest_brier=0.0835 "
        "svm_brier=0.0771 logistic_skill=-0.086 knn11_skill=0.007 ridge_skill=-0.020 "
        "forest_skill=-0.125 svm_skill=-0.039"
    ),
    "sim_mixed": (
        "mixed_slope=0.2533 mixed_se=0.0274 pooled_slope=0.1626 pooled_se=0.0654 se_ratio=2.39"
    ),
    "sim_immortal": (
        "naive_hr=0.652 naive_lower=0.55 naive_upper=0.78 landmark_hr=0.948 landmark_lower=0.78 "
        "landmark_upper=1.15"
    ),
    "sim_competing": (
        "cause1=668 cause2=2114 censored=1218 aj_1=0.0632 aj_2=0.1006 aj_3=0.1345 aj_5=0.1797 "
        "aj_8=0.2062 one_minus_km_1=0.0698 one_minus_km_2=0.1209 one_minus_km_3=0.1769 "
        "one_minus_km_5=0.2779 one_minus_km_8=0.3700 excess_pct_1=32 excess_pct_2=29 "
        "excess_pct_3=42 excess_pct_5=66 excess_pct_8=83"
    ),
    "sim_doubling": ("p_shrink=0.129 lower=226 upper=6962"),
    "sim_noise": (
        "gaussian_mean=24.964 poisson_mean=25.056 rician25_mean=25.490 rician0_mean=6.284 "
        "gaussian_sd=4.991 poisson_sd=5.005 rician25_sd=4.946 rician0_sd=3.272"
    ),
    "sim_conditioning": (
        "sv1=21.72 sv2=11.91 sv3=9.714 sv4=2.457 sv5=0.1654 sv6=0.008743 kappa=2.48e3"
    ),
    "sim_leakage": (
        "leaky_mean=0.820 leaky_sd=0.031 leaky_min=0.738 leaky_max=0.889 nested_mean=0.484 "
        "nested_sd=0.079 nested_min=0.325 nested_max=0.646"
    ),
    "sim_distance": (
        "min_over_max_2=0.001 min_over_max_3=0.010 min_over_max_5=0.047 min_over_max_10=0.128 "
        "min_over_max_20=0.256 min_over_max_50=0.472 min_over_max_100=0.590 "
        "min_over_max_200=0.714 min_over_max_400=0.780 cv_2=0.479 cv_3=0.369 cv_5=0.277 "
        "cv_10=0.195 cv_20=0.135 cv_50=0.084 cv_100=0.059 cv_200=0.041 cv_400=0.030"
    ),
    "sim_bias_variance": (
        "train_1=0.2933 train_2=0.2931 train_3=0.0901 train_4=0.0901 train_6=0.0754 "
        "train_9=0.0696 train_12=0.0565 train_14=0.0552 test_1=0.1866 test_2=0.1864 test_3=0.0083 "
        "test_4=0.0083 test_6=0.0240 test_9=0.0405 test_12=0.6199 test_14=0.1563 bias2_1=0.1741 "
        "bias2_2=0.1723 bias2_3=0.0036 bias2_4=0.0035 bias2_6=0.0001 bias2_9=0.0008 "
        "bias2_12=0.0211 bias2_14=0.0562 variance_1=0.0134 variance_2=0.0233 variance_3=0.0086 "
        "variance_4=0.0113 variance_6=0.0178 variance_9=0.2715 variance_12=2.9783 "
        "variance_14=5.4426"
    ),
}

PRINTED = dict(
    f"{group}.{each}".split("=") for group, all_ in _PRINTED.items() for each in all_.split()
)
