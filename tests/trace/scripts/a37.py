import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy import stats

rs = np.random.RandomState(21)
metab = pd.DataFrame(rs.lognormal(size=(140, 200))).add_prefix("m")
case = pd.Series(rs.binomial(1, 0.5, 140), name="case")
metab = np.log2(metab)

res = stats.ttest_ind(metab[case == 1], metab[case == 0], equal_var=False)
panel = pd.Series(res.pvalue, index=metab.columns).nsmallest(6).index

design = sm.add_constant(metab[panel])
in_model = rs.rand(140) < 0.7
glm = sm.GLM(case[in_model], design[in_model], family=sm.families.Binomial()).fit()
called = glm.predict(design[~in_model]) > 0.5
print("panel:", list(panel))
print("accuracy:", (called == case[~in_model]).mean())
