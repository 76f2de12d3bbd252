package shop;

import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;

@Entity
class Plan {
  @Id
  @GeneratedValue(strategy = GenerationType.IDENTITY)
  Long id;

  String name = "basic";
  int price = 10;

  int getPrice() {
    return price;
  }
}
