//! Loan applications under ten rules (Agrawal, Imielinski and Swami 1993).

use super::{Generator, add_nominal, plain_schema};
use crate::data::{Kind, RowMut, Schema};
use crate::math::Rng;
use crate::spec::Entry;
use crate::{Result, params};

params! {
    pub struct AgrawalParams {
        /// The rule; class 0 is where it holds.
        function: usize = "1", 1..=10;
        /// Share of its range by which each number may move after the label is set.
        noise: f64 = "0.05", 0..=1;
    }
}

pub(super) fn entry() -> Entry {
    Entry::new(
        "agrawal",
        "Loan applications with six numeric and three nominal features, under one of ten rules.",
        |params, seed| Ok(Box::new(Agrawal { params, rng: Rng::new(seed) }) as Box<dyn Generator>),
    )
}

struct Agrawal {
    params: AgrawalParams,
    rng: Rng,
}

/// Money is in thousands.
struct Applicant {
    salary: f64,
    commission: f64,
    age: f64,
    education: f64,
    house: f64,
    years: f64,
    loan: f64,
}

impl Applicant {
    #[inline(always)]
    fn meets(&self, function: usize) -> bool {
        let band = usize::from(self.age >= 40.0) + usize::from(self.age >= 60.0);
        let within = |value: f64, lows: [f64; 3], span: f64| (lows[band] <= value) & (value <= lows[band] + span);
        let paid = |pay| within(pay, [50.0, 75.0, 25.0], 50.0);
        let educated = || within(self.education, [-1.0, 1.0, 2.0], 2.0);
        let income = 2.0 / 3.0 * (self.salary + self.commission);
        match function {
            1 => band != 1,
            2 => paid(self.salary),
            3 => educated(),
            4 => within(self.salary, if educated() { [25.0, 50.0, 50.0] } else { [50.0, 75.0, 25.0] }, 50.0),
            5 => {
                within(self.loan, if paid(self.salary) { [100.0, 200.0, 300.0] } else { [200.0, 300.0, 100.0] }, 200.0)
            }
            6 => paid(self.salary + self.commission),
            7 => income - self.loan / 5.0 > 20.0,
            8 => income - 5.0 * self.education > 20.0,
            9 => income - 5.0 * self.education - self.loan / 5.0 > 10.0,
            _ => income - 5.0 * self.education + self.house * (self.years - 20.0).max(0.0) / 50.0 > 10.0,
        }
    }
}

impl Generator for Agrawal {
    fn schema(&self) -> Schema {
        let mut schema = plain_schema(0, 2);
        ["salary", "commission", "age"].into_iter().for_each(|name| _ = schema.add(name, Kind::Numeric));
        for (name, prefix, count) in [("education", "level", 5), ("car", "car", 20), ("zip_code", "zip", 9)] {
            add_nominal(&mut schema, name, (0..count).map(|code| format!("{prefix}{code}")));
        }
        ["house_value", "house_years", "loan"].into_iter().for_each(|name| _ = schema.add(name, Kind::Numeric));
        schema
    }

    #[inline(always)]
    fn draw(&mut self, _: u64, row: RowMut<'_>) -> Result<u32> {
        let rng = &mut self.rng;
        let [age, education, car, zip, years] = [61, 5, 20, 9, 30].map(|count| f64::from(rng.below(count) as i32));
        let (salary, house_scale) = (rng.between(20.0, 150.0), (9.0 - zip) * 100.0);
        let earns_commission = f64::from(u8::from(salary < 75.0));
        let (commission, house) = (earns_commission * rng.between(10.0, 75.0), house_scale * rng.between(0.5, 1.5));
        let person = Applicant {
            salary,
            commission,
            age: age + 20.0,
            education,
            house,
            years: years + 1.0,
            loan: rng.between(0.0, 500.0),
        };
        let mut blur = |value: f64, range: f64, low: f64, high: f64| {
            (value + rng.between(-1.0, 1.0) * self.params.noise * range).clamp(low, high)
        };
        let round = |value: f64| f64::from((value + 0.5) as i32);
        row.numeric.copy_from_slice(&[
            1000.0 * blur(salary, 130.0, 20.0, 150.0),
            1000.0 * blur(commission, 65.0, 10.0, 75.0) * earns_commission,
            round(blur(person.age, 60.0, 20.0, 80.0)),
            1000.0 * blur(house, house_scale, 0.0, 1350.0),
            round(blur(person.years, 29.0, 1.0, 30.0)),
            1000.0 * blur(person.loan, 500.0, 0.0, 500.0),
        ]);
        row.nominal.copy_from_slice(&[education, car, zip]);
        Ok(u32::from(!person.meets(self.params.function)))
    }
}
