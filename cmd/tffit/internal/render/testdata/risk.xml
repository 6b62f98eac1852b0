<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="tffit" tests="3" failures="1" errors="0">
  <testsuite name="tffit" tests="3" failures="1" errors="0" skipped="1">
    <testcase name="summary" classname="tffit">
      <system-out>RISK: up to 2 of 9 volumes may find no pool, depending on the order of the apply&#xA;Target: aws / eu-west-1&#xA;Target: prod / RegionOne / project demo&#xA;Accepted, and so left out of this verdict: 1 finding.</system-out>
    </testcase>
    <testcase name="no-valid-backend vol.a[&#34;two words&#34;], vol.b, vol.c, vol.d, vol.e, vol.f, and 3 more" classname="b.json" file="b.json">
      <failure message="2 volumes race for one pool" type="risk">2 volumes race for one pool&#xA;About: vol.a[&#34;two words&#34;], vol.b, vol.c, vol.d, vol.e, vol.f, and 3 more in b.json&#xA;This happened in 31 of 224 orders replayed.&#xA;Fix: Look at the pools with `openstack volume backend pool list --long --os-cloud prod-reader` first&#xA;What would fit:&#xA;1. Apply in 2 steps&#xA;     tofu apply -var-file=production.tfvars -parallelism=1 -target=module.database.vol.a -target=vol.b&#xA;     tofu apply -var-file=production.tfvars&#xA;   Wait for the first step to end&#xA;2. DESTROYS vol.b[1], vol.b[2]. Use 1 of b instead of 3 (main.tf:7)&#xA;     Step 1: vol.b, 1 at a time&#xA;     Step 2: the whole plan</failure>
    </testcase>
    <testcase name="quota-exceeded port.a" classname="a.json" file="a.json">
      <skipped message="the plan needs 2 ports too many">the plan needs 2 ports too many&#xA;About: port.a in a.json</skipped>
    </testcase>
  </testsuite>
</testsuites>
